"""Which files skingate wrote. Only those may be replaced without --force."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from .errors import InputError

# How each kind of file starts, in this release and in every earlier one.
_STARTS = {
    ".v": rb"// Module \w+: .*\n// Written by skingate "
    rb"|// A self-checking .*, written by skingate ",
    ".core": rb'CAPI=2:\nname: ".*"\ndescription: .*, written by skingate\n',
    ".md": rb"# `\w+`\n\n.*, written by skingate ",
    ".h": rb"/\* Registers of the module \w+: byte offsets of 32-bit words\. \*/\n",
    ".html": rb"<!doctype html>\n(?:<.*>\n)*<title>skingate: ",
    ".json": rb'\{"dataset": ".*", "images": \d+, "pixels": \d+, "skin_pixels": '
    rb'|\{\n  "board": .*\n  "part": .*\n  "model": .*\n  "fingerprint": ',
    ".jsonl": rb'\{"frame": 0, ("time": \S+, )?"regions": \[',
    ".safetensors": rb'(?s).{8}\{"__metadata__":\{"software":"skingate"',
    ".vcd": rb"\$timescale 1 ns \$end\n\$scope module skingate \$end\n",
}
_START_BYTES = 8192


def is_result(path: Path) -> bool:
    """Whether skingate wrote this picture, video or other result."""
    ending = path.suffix.lower()
    if ending == ".png":
        from .pictures import is_signed

        return is_signed(path)
    if ending in (".mkv", ".mp4"):
        from .video_file import is_recording

        return is_recording(path)
    if ending not in _STARTS:
        return False
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES).replace(b"\r\n", b"\n")  # as git checks out on Windows
    except OSError:
        return False
    return re.match(_STARTS[ending], start) is not None


def protect(
    paths: Iterable[Path], force: bool = False, is_ours: Callable[[Path], bool] = is_result
) -> None:
    """Refuse, before any work is done, if writing `paths` would lose someone else's file."""
    for path in paths:
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder, so no result can take its name")
        if force or not os.path.exists(path):
            continue
        if not (path.is_file() and (path.stat().st_size == 0 or is_ours(path))):
            raise InputError(
                f"{path} was not written by skingate: choose another --out, "
                "or give --force to replace it"
            )
