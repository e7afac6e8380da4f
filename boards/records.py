"""How regions travel to the host, from every design.

RECORDS packets carry items of one length, which run on across packets. Each is one number, low byte
first. A frame is its regions, each perhaps followed by its details, and a status that closes it.
A camera board also sends a status at once, and after 44 ms of silence. It leaves out a frame that
starts while 1,024 items are waiting, which shows as a gap in `frames`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ..golden import Pipeline
from ..golden.stages.region import COLOUR_SUMS, REGION_TYPES, TRACK_BITS, Region

STREAMING, SILENT, MISSING = "streaming", "silent", "missing"

# An item's fields start at its lowest bit. A tag is never 0, so a zero byte is padding.
TAG_BITS, REGION_TAG, STATUS_TAG, DETAILS_TAG = 4, 1, 2, 3
STATUS = {
    "tag": TAG_BITS,
    "closes": 1,  # the regions since the last such item are one frame's
    "identified": 1,
    "streaming": 1,
    "unused": 25,
    "overflows": 16,
    "faults": 16,
    "frames": 32,  # since WATCH, this one and any dropped ones included
    "found": 32,  # with `closes`: the frame's regions, any dropped ones included
}


def region_bits(size: tuple[int, int]) -> dict[str, int]:
    """The fields of a region's item, on a board whose largest frame is `size`."""
    side = max(10, (max(size) - 1).bit_length())
    widths = side, side, side, side, 2 * side + 1, 3 * side, 3 * side
    return {"tag": TAG_BITS, **dict(zip(Region._fields, widths, strict=True))}


def details_bits(size: tuple[int, int]) -> dict[str, int]:
    """The fields of the item that follows a region with an id, or with sums of colours."""
    return {"tag": TAG_BITS, **TRACK_BITS} | dict.fromkeys(
        COLOUR_SUMS, region_bits(size)["area"] + 8
    )


def item_bytes(size: tuple[int, int]) -> int:
    """The length of every item: 16 for frames up to 1024x1024."""
    return -(-sum(region_bits(size).values()) // 8)


def record_slots(pipeline: Pipeline) -> int:
    """How many of a frame's regions a board with `bbox` or `regions` reports."""
    return 1 if pipeline.has("bbox") else 255


@dataclass(frozen=True)
class FrameReport:
    """One frame's regions, and the camera's state. `frame` is None for a report of the state alone.

    A region is a `Region`, or from `bbox` only its four sides. `dropped_regions` are this frame's
    that found no room. The other counts are totals: `dropped_frames` since watching began, and
    `overflows` and `malformed_frames` since the board started. Without a camera, only `regions`
    and `dropped_regions` have a meaning.
    """

    frame: int | None
    regions: list[tuple[int, ...]]
    camera: str
    overflows: int
    malformed_frames: int
    dropped_regions: int
    dropped_frames: int


class RecordDecoder:
    """Reads the items of a board whose largest frame is `size`, and whose records have `fields`."""

    def __init__(self, size: tuple[int, int], fields: int) -> None:
        self._bits, self._bytes, self._fields = region_bits(size), item_bytes(size), fields
        self._details = details_bits(size)
        self._received = b""
        self._regions: list[tuple[int, ...]] = []
        self._reported = self._dropped = 0

    def feed(self, data: bytes | bytearray) -> list[FrameReport]:
        """A report for each status that `data` completes."""
        reports, rest = [], self._received + data
        while len(rest := rest.lstrip(b"\0")) >= self._bytes:
            item, rest = int.from_bytes(rest[: self._bytes], "little"), rest[self._bytes :]
            tag, *values = _split(item, self._bits).values()
            if tag == REGION_TAG:
                is_box = self._fields < len(values)
                self._regions.append(tuple(values[: self._fields]) if is_box else Region(*values))
            elif tag != DETAILS_TAG:
                reports.append(self._report(_split(item, STATUS)))
            elif self._regions and (kind := REGION_TYPES.get(self._fields)):
                known = dict(zip(Region._fields, self._regions[-1], strict=False))
                self._regions[-1] = kind(
                    *map((known | _split(item, self._details)).__getitem__, kind._fields)
                )
        self._received = rest
        return reports

    def _report(self, status: dict[str, int]) -> FrameReport:
        state = STREAMING if status["streaming"] else SILENT if status["identified"] else MISSING
        health = state, status["overflows"], status["faults"]
        if not status["closes"]:
            return FrameReport(None, [], *health, 0, self._dropped)
        regions, self._regions = self._regions, []
        self._reported += 1
        self._dropped, lost = status["frames"] - self._reported, status["found"] - len(regions)
        return FrameReport(status["frames"] - 1, regions, *health, lost, self._dropped)


def _split(item: int, widths: Mapping[str, int]) -> dict[str, int]:
    fields = {}
    for name, width in widths.items():
        item, fields[name] = divmod(item, 1 << width)
    return fields
