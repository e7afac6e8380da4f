"""Show which tools are there, and how to get the others."""

import argparse

from ..support.errors import ToolError
from ..support.families import BUILDABLE
from .outcome import Outcome, Status, columns

# Each tool, what it is for, and whether the base install brings it.
_TOOLS = (
    ("yosys", "every circuit command", True),
    *(
        (tool, f"build, {family.title}", True)
        for family in BUILDABLE
        for tool in (family.placer, family.packer)
    ),
    ("iceprog", "--program, iCE40", False),
    ("openFPGALoader", "--program, ECP5 and Gowin", False),
    ("c++", "--sim compiled or netlist, --port sim", False),
    ("iverilog", "--sim cocotb", False),
    ("verilator", "faster large circuits, --sim cocotb-verilator", False),
)
_EXTRAS = {
    "cocotb": "--sim cocotb",
    "torch": "Training a network",
    "transformers": "label",
    "scikit-image": "--stage face-adapt",
}
_PACKAGES = ("skingate", "amaranth", "numpy", "pillow", *_EXTRAS)


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> Outcome:
    import platform

    from ..support.cache import cache_root
    from ..support.tools import require_tool

    tools: dict[str, str | None] = {}
    rows = [("TOOL", "NEEDED FOR", "FOUND")]
    for name, purpose, _ in _TOOLS:
        try:
            tools[name] = found = require_tool(name)
        except ToolError as error:
            tools[name], found = None, f"no. {error}"
        rows.append((name, purpose, found))

    versions = {"python": platform.python_version()} | {name: _version(name) for name in _PACKAGES}
    lines = [
        ", ".join(f"{name} {version}" for name, version in versions.items() if version),
        f"Cache: {cache_root()}",
        "",
        *columns(rows),
    ]
    lines += [
        f"{purpose} also needs: python -m pip install {package}"
        for package, purpose in _EXTRAS.items()
        if not versions[package]
    ]
    complete = all(tools[name] for name, _, required in _TOOLS if required)
    figures = {"versions": versions, "cache": str(cache_root()), "tools": tools}
    return Outcome(figures, lines, Status.DONE if complete else Status.REFUSED)


def _version(package: str) -> str | None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(package)
    except PackageNotFoundError:
        return None
