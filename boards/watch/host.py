"""The host's end of a camera board."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...golden.stages.regions import Region
from ...support.errors import InputError
from .. import wire
from ..host import Advance, Host, LinkError
from . import layout

STREAMING, SILENT, MISSING = "streaming", "silent", "missing"
_FIRST_FRAME_STATUSES = 45  # 2 s of them: a camera that has just been found needs time to settle


@dataclass(frozen=True)
class Sighting:
    """One frame's regions, and the camera's state. `frame` is None for news of the camera alone.

    A region is a `Region`, or from `bbox` only its four sides. `dropped_regions` are this frame's
    that found no room. The other counts are totals: `dropped_frames` since watching began, and
    `overflows` and `malformed_frames` since the board started.
    """

    frame: int | None
    regions: list[tuple[int, ...]]
    camera: str
    overflows: int
    malformed_frames: int
    dropped_regions: int
    dropped_frames: int


def sightings(host: Host) -> Iterator[Sighting]:
    """Every frame from now on, numbered from 0, and news at least 20 times a second."""
    identity = _start(host)
    names = Region._fields[: identity.record_fields]
    received = host.ask((wire.Request.WATCH, b""))
    regions: list[tuple[int, ...]] = []
    reported = dropped = 0
    while True:
        for item in layout.take_items(received):
            if item["tag"] == layout.REGION_TAG:
                fields = tuple(item[name] for name in names)
                regions.append(Region(*fields) if names == Region._fields else fields)
                continue
            state = STREAMING if item["streaming"] else SILENT if item["identified"] else MISSING
            health = state, item["overflows"], item["faults"]
            if not item["closes"]:
                yield Sighting(None, [], *health, 0, dropped)
                continue
            reported += 1
            dropped, lost = item["frames"] - reported, item["found"] - len(regions)
            yield Sighting(item["frames"] - 1, regions, *health, lost, dropped)
            regions = []
        received += host.ask(wanted=1)


def corner(identity: wire.Identity, at: tuple[int, int] | None) -> tuple[int, int]:
    """A crop's top left corner: `at` if the crop fits there, or by default the centre's."""
    size = identity.max_width, identity.max_height
    width, height = layout.crop_size(size)
    most_x, most_y = size[0] - width, size[1] - height
    x, y = at or (most_x // 4 * 2, most_y // 2)
    if not (0 <= x <= most_x and 0 <= y <= most_y):
        raise InputError(
            f"a {width}x{height} crop's corner lies from 0,0 to {most_x},{most_y}, not at {x},{y}"
        )
    if identity.camera == "yuv422" and x % 2:
        raise InputError(f"YUV 4:2:2 has pixels in pairs, so a crop's X is even, not {x}")
    return x, y


def grab(host: Host, at: tuple[int, int], advance: Advance) -> tuple[np.ndarray, np.ndarray]:
    """The camera's 16-bit pixels and the mask, for the crop at `at` of one frame."""
    _await_camera(host)
    identity = _start(host)
    size = identity.max_width, identity.max_height
    request = wire.Request.SNAPSHOT, wire.frame_payload(*at)
    wanted = layout.crop_words(size) * layout.WORD_BYTES
    return layout.decode_crop(host.ask(request, wanted=wanted, advance=advance), size)


def require_camera(identity: wire.Identity) -> wire.Identity:
    if not identity.camera:
        raise LinkError("this bitstream has no camera: build one with --design camera")
    return identity


def _start(host: Host) -> wire.Identity:
    return require_camera(host.identify())


def _await_camera(host: Host) -> None:
    for count, seen in enumerate(sightings(host)):
        if seen.camera == STREAMING:
            return
        if count == _FIRST_FRAME_STATUSES:
            raise LinkError(f"the camera is {seen.camera}: check its wiring")
