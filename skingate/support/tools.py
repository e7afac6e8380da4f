"""Finding and running outside programs."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from .errors import ToolError
from .files import require_room
from .progress import waiting

_VARIABLES = {"c++": "CXX"}
_OTHER_NAMES = {"c++": ("g++", "clang++")}
_REMEDIES = {
    "c++": "install g++ or clang++",
    "iceprog": "install IceStorm (Debian: fpga-icestorm; Fedora: icestorm)",
    "openFPGALoader": "install it (Debian and Homebrew: openfpgaloader)",
    "dfu-util": "install it (Debian and Homebrew: dfu-util)",
    "iverilog": "install Icarus Verilog (Debian and Fedora: iverilog; Homebrew: icarus-verilog)",
    "vvp": "it comes with Icarus Verilog, so install that",
}


def tool_variable(name: str) -> str:
    """The environment variable that overrides a tool, as in Amaranth: NEXTPNR_ICE40, say."""
    return _VARIABLES.get(name, name.upper().replace("-", "_"))


def find_tool(name: str) -> str | None:
    """The user's own choice if there is one, else the one installed with us, else PATH's."""
    if chosen := os.environ.get(tool_variable(name)):
        found = shutil.which(chosen)
    else:
        scripts = sysconfig.get_path("scripts")
        found = shutil.which(f"yowasp-{name}", path=scripts)
        for program in (name, *_OTHER_NAMES.get(name, ())):
            found = found or shutil.which(program, path=scripts) or shutil.which(program)
    return found and os.path.abspath(found)


def require_tool(name: str) -> str:
    if found := find_tool(name):
        return found
    variable = tool_variable(name)
    if chosen := os.environ.get(variable):
        raise ToolError(f"{variable} is set to {chosen!r}, which is not a program")
    remedy = _REMEDIES.get(name, "install it")
    raise ToolError(f"{name} was not found: {remedy}, or set {variable} to its path")


def tool_identity(name: str) -> str:
    """Text that changes when the tool does, for cache keys. It does not run the tool."""
    path = Path(require_tool(name)).resolve()
    if path.name.startswith("yowasp-"):
        from importlib.metadata import Distribution

        # `distributions()` would parse every installed package's metadata.
        found = (each for folder in sys.path for each in Path(folder).glob("yowasp*-info"))
        builds = map(Distribution.at, found)
        return " ".join(sorted(f"{each.name}={each.version}" for each in builds))
    status = path.stat()
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def run_tool(name: str, arguments: Sequence[str], folder: Path, *, label: str = "") -> str:
    """Run a tool in `folder` and return all that it printed.

    YoWASP tools have a /tmp of their own, so give them paths relative to `folder`.
    """
    program = require_tool(name)
    note = " (its first run ever takes about half a minute)" if "yowasp-" in program else ""
    earlier = set(folder.iterdir())
    with waiting(f"{label or name}{note}"):
        done = subprocess.run(
            [program, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    # On a full disk, Yosys cuts its output short and still reports success.
    if written := set(folder.iterdir()) - earlier:
        require_room(folder, max(path.stat().st_size for path in written))
    if done.returncode and "mmap failed to reserve" in done.stdout:
        raise ToolError(f"{name} needs over 4 GiB of address space: raise ulimit -v", done.stdout)
    if done.returncode:
        said = done.stdout.strip().removesuffix("ABORT.")  # iceprog's last word, after the cause
        lines = said.splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise ToolError(f"{name} failed: {cause.strip()}", done.stdout)
    return done.stdout
