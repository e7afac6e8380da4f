"""An export replaces earlier exports, and no other file."""

from pathlib import Path

import pytest

from skingate.cli import main

OPTIONS = "--model box --tunable --name top"
# How version 0.2.0 started each file.
RELEASED = {
    "top.v": "// Module top: a skin detector, in Verilog-2005.\n"
    "// Written by skingate 0.2.0. To change it, export it again.\n",
    "top_tb.v": "// A self-checking testbench for top, written by skingate 0.2.0. "
    "It prints PASS or FAIL.\n",
    "top.core": 'CAPI=2:\nname: "::top:0.2.0"\n'
    "description: Skin detector with the bare interface, written by skingate\n",
    "top.md": "# `top`\n\nA skin detector in one Verilog-2005 module, written by skingate 0.2.0.\n",
    "top.h": "/* Registers of the module top: byte offsets of 32-bit words. */\n",
}


def contents():
    return {path.name: path.read_text("utf-8") for path in Path().iterdir()}


def test_earlier_exports_are_replaced(export):
    for name, text in RELEASED.items():
        Path(name).write_text(text)
    export(OPTIONS)
    first = contents()
    assert first.keys() == RELEASED.keys() and not set(first.values()) & set(RELEASED.values())
    export("--model ellipse --tunable --name top --interface axis")
    assert not set(contents().values()) & set(first.values())


@pytest.mark.parametrize("name", RELEASED)
def test_a_users_file_needs_force(export, capsys, name):
    Path(name).write_text("// mine\n")
    assert main(["export", "--out", ".", *OPTIONS.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line and "--force" in line
    assert contents() == {name: "// mine\n"}
    export(OPTIONS, "--force")
    assert contents()[name] != "// mine\n"


def test_a_header_that_is_not_written_is_no_obstacle(export):
    Path("top.h").write_text("// mine\n")
    export("--model box --name top")
    assert contents()["top.h"] == "// mine\n"
