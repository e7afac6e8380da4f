"""The files that a build writes, and how to tell them from a user's files of the same names."""

import hashlib
import json
import re
from pathlib import Path

from ..support.files import write_whole
from ..support.ownership import is_result, protect

_LOGS = ("synthesis", "placement", "error")
_SIGNATURE = b"# Written by skingate\n"
_HEAD_BYTES = 1 << 24

# Up to 0.2.0, logs had no signature and the summary no hash. These tell such files.
_NEXTPNR = rb"(?:Info|Warning): .*\b(?:uart_0__|camera_0__|design\.\w+\.|O_psram_ck\[0\] not found)"
_UNSIGNED = {
    "synthesis": rb".{,2000}Executing script file `top\.ys'.*MEMORY_NORDFF",
    "placement": _NEXTPNR,
    "error": _NEXTPNR + rb"|(?:Warning: .*)?ERROR: |Traceback .*yowasp",
}
_SYNC_WORD = rb"\x7e\xaa\x99\x7e|\xff\xff\xbd\xb3|1010010111000011"  # iCE40, ECP5 and Gowin
_TOGETHER_SECONDS = 2  # FAT's resolution


class Outputs:
    """The files in `folder` whose names start with `stem`."""

    def __init__(self, folder: Path, stem: str, bitstream_suffix: str) -> None:
        self.bitstream = folder / f"{stem}{bitstream_suffix}"
        self.summary = folder / f"{stem}.json"
        self._logs = {step: folder / f"{stem}.{step}.log" for step in _LOGS}
        # The bitstream is removed first, as only the summary shows that it is ours.
        self._all = [self.bitstream, self.summary, *self._logs.values()]

    def protect(self, force: bool) -> None:
        protect(self._all, force, self._is_ours)

    def clear(self) -> None:
        self.summary.parent.mkdir(parents=True, exist_ok=True)
        for path in self._all:
            path.unlink(missing_ok=True)

    def write_log(self, step: str, log: bytes) -> None:
        write_whole(self._logs[step], _SIGNATURE + log)

    def _is_ours(self, path: Path) -> bool:
        if path == self.summary:
            return is_result(path)
        if path == self.bitstream:
            return self._is_in_summary()
        head, step = _head(path), path.suffixes[-2][1:]
        return head.startswith(_SIGNATURE) or bool(re.match(_UNSIGNED[step], head, re.DOTALL))

    def _is_in_summary(self) -> bool:
        if not (self.summary.is_file() and is_result(self.summary)):
            return False
        try:
            summary = json.loads(self.summary.read_bytes())
        except ValueError:
            return False
        if "sha256" in summary:
            return bool(summary["sha256"] == sha256(self.bitstream))
        apart = abs(self.bitstream.stat().st_mtime - self.summary.stat().st_mtime)
        return (
            summary.get("bitstream") == self.bitstream.name
            and apart <= _TOGETHER_SECONDS
            and bool(re.search(_SYNC_WORD, _head(self.bitstream)[:256]))
        )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).replace(b"\r\n", b"\n")  # as git checks out on Windows
