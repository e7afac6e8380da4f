import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import skingate

RTL = Path(__file__).with_name("rtl")
FAULTS = {k: int(v) for k, v in re.findall(r"(\w+) = (\d+)", (RTL / "faults.vh").read_text())}


@pytest.fixture(scope="session")
def module():
    """One of the modules in rtl/, with a fault of rtl/faults.vh turned on."""

    def make(name, fault="NONE", **more):
        files = [*RTL.glob(f"{name}.*v"), RTL / "convert.v"]
        files += [RTL / "line_buffer.v"] * (name == "eroded_skin")
        return skingate.Dut(files, ties={"fault": FAULTS[fault]}, **more)

    return make


@pytest.fixture
def arguments(module):
    """The same, for the command line."""

    def make(name, fault="NONE"):
        files = [word for path in module(name).files for word in ("--dut", path)]
        return [*files, "--tie", f"fault={FAULTS[fault]}"]

    return make


@pytest.fixture
def portrait(root):
    return np.ascontiguousarray(skingate.read_rgb(root / "samples/astronaut.jpg")[::4, ::4][:120])


@pytest.fixture
def verilog(here):
    def save(text, name="dut.v"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return save


@pytest.fixture(autouse=True)
def no_silent_icarus():
    """A module that the compiled path should read must not pass by falling back."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "this uses Icarus")
        yield
