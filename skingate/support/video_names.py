"""Which inputs are videos: files, numbered pictures and cameras."""

import os
import re
from pathlib import Path

VIDEO_ENDINGS = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"}
    | {".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv", ".y4m", ".ts", ".mxf", ".vob"}
    | {".3g2", ".asf", ".dv", ".f4v", ".ivf", ".m2v", ".mjpeg", ".mjpg", ".nut", ".qt"}
    | {".h264", ".264", ".h265", ".265", ".hevc"}
)
_SEQUENCE = re.compile("(.*)%(0?[0-9]?)d(.*)", re.S)


def is_video(source: Path) -> bool:
    has_ending = source.suffix.lower() in VIDEO_ENDINGS
    return has_ending or is_sequence(source) or camera_number(source) is not None


def is_sequence(source: Path) -> bool:
    return bool(_SEQUENCE.fullmatch(source.name)) and not os.path.lexists(source)


def camera_number(source: Path) -> int | None:
    found = re.fullmatch("(?:camera:|/dev/video)([0-9]{1,4})", str(source))
    return int(found[1]) if found else None


def members(source: Path) -> list[Path]:
    """The pictures that a name such as frames/%04d.png stands for, in their numbers' order."""
    return [path for path, fits in numbered(source).items() if fits]


def numbered(source: Path) -> dict[Path, bool]:
    """Each file that has a number where the name has its %d, and whether it is a member.

    A plain %d takes any padding, unless that would give one number twice.
    """
    if not is_sequence(source):
        return {}
    before, width, after = _SEQUENCE.findall(source.name)[0]
    pattern = re.compile(f"{re.escape(before)}([0-9]+){re.escape(after)}")
    matches = filter(None, (pattern.fullmatch(path.name) for path in source.parent.glob("*")))
    found = sorted((int(match[1]), match[1], match[0]) for match in matches)
    is_loose = not width and len({number for number, *_ in found}) == len(found)
    return {
        source.with_name(name): is_loose or f"%{width}d" % number == digits
        for number, digits, name in found
    }


def stem_of(source: Path) -> str:
    """What an input's results are named after: for frames/%04d.png, its folder."""
    if (number := camera_number(source)) is not None:
        return f"camera{number}"
    if is_sequence(source):
        bare = _SEQUENCE.sub(r"\1\3", source.stem).strip(" ._-")
        return bare or source.resolve().parent.name or "frames"
    return source.stem
