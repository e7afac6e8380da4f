"""Memories' contents in the form that Yosys reads fastest."""

import re
from collections import defaultdict
from pathlib import Path

_ENTRY = r"(\w+)\[(\d+)\]\s+=\s+\d+'([bdh])(\w+);"
_ROW = re.compile(rf"initial begin(?:\s+{_ENTRY})+\s+end\n")
_BASES = {"b": 2, "d": 10, "h": 16}


def write_for_yosys(path: Path, verilog: str) -> None:
    """Write an exported module, with its memories' contents moved to files beside it.

    As statements, a table of 32,768 words takes Yosys far longer than all the rest.
    """
    contents: dict[str, list[str]] = defaultdict(list)

    def move(row: re.Match[str]) -> str:
        name = row[1]
        is_first = name not in contents
        for _, address, base, digits in re.findall(_ENTRY, row[0]):
            assert int(address) == len(contents[name])
            contents[name].append(f"{int(digits, _BASES[base]):x}\n")
        return f'initial $readmemh("{name}.hex", {name});\n' * is_first

    path.write_text(_ROW.sub(move, verilog))
    for name, words in contents.items():
        path.with_name(f"{name}.hex").write_text("".join(words))
