"""What both compilers share: the driver's files, and how C++ is built."""

import platform
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from ...support.cache import cached
from ...support.tools import tool_identity

FLAGS = ["-std=c++17", "-fPIC", "-fno-semantic-interposition", "-DNDEBUG", "-w", "-I."]
LIBRARY = ["-shared", "-pthread", "-o", "model.so"]
if platform.system() == "Windows":  # ctypes ignores PATH, so it would not find MinGW's own DLLs
    LIBRARY.append("-static")


class Ports(Protocol):
    """A top level's signals beside `clk`, by name. Each has a length, and maybe an `init`."""

    @property
    def inputs(self) -> Mapping[str, Any]: ...
    @property
    def outputs(self) -> Mapping[str, Any]: ...


def library(
    compiler: str, files: dict[str, str], settings: Sequence[str], build: Callable[[Path], None]
) -> Path:
    """What `build` makes in a folder with `files` and the driver, or else the cache's copy."""
    own = {"driver.cpp": "driver.cpp", "model.h": f"{compiler}.h"}
    files = files | {name: Path(__file__).with_name(own[name]).read_text() for name in own}

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        build(folder)

    made_from = [*chain(*files.items()), *settings, tool_identity("c++"), platform.machine()]
    return cached("compiled", [*made_from, *FLAGS], make) / "model.so"


def ports_header(design: Ports, member: Callable[[str], str]) -> str:
    """`member` gives a port's name in C++."""

    def each(ports: Mapping[str, Any], has_level: bool = False) -> str:
        return " ".join(
            f"X({index}, {member(name)}, {len(signal)}"
            + (f", {getattr(signal, 'init', 0)}u)" if has_level else ")")
            for index, (name, signal) in enumerate(ports.items())
        )

    ready = f"get(top->{member('i_ready')})" if "i_ready" in design.outputs else "true"
    return (
        f"#define INPUTS(X) {each(design.inputs)}\n"
        f"#define OUTPUTS(X) {each(design.outputs)}\n"
        f"#define INITIAL_LEVELS(X) {each(design.inputs, has_level=True)}\n"
        f"#define CLOCK {member('clk')}\n"
        f"#define READY {ready}\n"
    )


def clocks_header(clocks: Sequence[str], used: Container[str]) -> str:
    """Both are names in C++."""
    listed = (f"X({index}, {clock})" for index, clock in enumerate(clocks) if clock in used)
    return f"#define CLOCKS(X) {' '.join(listed)}\n" if clocks else ""
