"""What `label` has written into a data set: a JSON line for each picture.

A picture stays in the log when a person deletes it, so that a later run does not bring it back.
"""

import json
from pathlib import Path

import msgspec

from ...support.errors import InputError
from ...support.files import writing

NAME = "labelled.jsonl"
# Notes in a mask's PNG, which stay with it wherever it is copied.
LABELLER_NOTE, SOFT_NOTE = "Model-labelled by", "Soft mask"


class Entry(msgspec.Struct, frozen=True):
    image: str  # within images/
    source: str  # its own stem, or its video's and its frame's number
    digest: str  # of its pixels
    doubt: float  # the share of its skin, and of what may be skin, that the model is unsure of
    settings: str  # whatever else the mask depends on

    @property
    def stem(self) -> str:
        return self.image.rpartition(".")[0]


def read_log(folder: Path) -> list[Entry]:
    """A last line that a killed run left unfinished does not count."""
    if not (path := folder / NAME).exists():
        return []
    try:
        return [
            msgspec.convert(json.loads(line), Entry) for line in _whole_lines(path).splitlines()
        ]
    except ValueError, msgspec.ValidationError:
        raise InputError(f"{path} is damaged, or was not written by skingate") from None


def append(folder: Path, entry: Entry) -> None:
    path = folder / NAME
    with writing(path), path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        if file.read() not in (b"", b"\n"):
            file.truncate(len(_whole_lines(path)))
        file.write(json.dumps(msgspec.structs.asdict(entry)).encode() + b"\n")


def _whole_lines(path: Path) -> bytes:
    content = path.read_bytes()
    is_cut_off = b'{"image":'.startswith(content.rpartition(b"\n")[2][:9])
    return content[: content.rfind(b"\n") + 1] if is_cut_off else content
