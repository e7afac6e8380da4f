"""A large design goes to Verilator if there is one, and to CXXRTL if not."""

import pytest

import skingate
from skingate.hdl import Options
from skingate.sim import Bench, compilers

MODEL = skingate.load_model("hsu", stages=["open:3"])


@pytest.fixture(autouse=True)
def all_are_large(monkeypatch):
    monkeypatch.setattr(compilers, "_LARGE", 0)


def compiler_that_ran(noise):
    with Bench(MODEL, Options("stream", family="ecp5"), "compiled", stalls=True) as bench:
        bench.send(noise(9, 9), reset_after=50)
        bench.send(noise(30, 40), noise(7, 9))
    assert (bench.result.first_mismatch, bench.result.pixels > 1200) == (None, True)
    return (compilers.compile_design(bench.design).parent / "model.h").read_text().splitlines()[0]


def test_with_verilator(noise):
    assert "Verilator" in compiler_that_ran(noise)


def test_without_it(noise, monkeypatch):
    monkeypatch.setenv("VERILATOR", "no-such-program")
    assert "CXXRTL" in compiler_that_ran(noise)


def test_with_one_that_is_too_old(noise, monkeypatch, tmp_path):
    (old := tmp_path / "verilator").write_text("#!/bin/sh\necho Verilator 4.038\n")
    old.chmod(0o755)
    monkeypatch.setenv("VERILATOR", str(old))
    assert "CXXRTL" in compiler_that_ran(noise)
