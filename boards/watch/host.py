"""The host's end of a camera board."""

from collections.abc import Iterator

import numpy as np

from ...support.errors import InputError
from .. import wire
from ..host import Advance, Host, LinkError
from ..records import STREAMING, FrameReport, RecordDecoder
from . import layout

_FIRST_FRAME_STATUSES = 45  # 2 s of them: a camera that has just been found needs time to settle


def reports(host: Host) -> Iterator[FrameReport]:
    """Every frame from now on, numbered from 0, and the camera's state at least every 50 ms."""
    identity = _start(host)
    decoder = RecordDecoder(identity.size, identity.record_fields)
    yield from decoder.feed(host.ask(wire.Reply.RECORDS, (wire.Request.WATCH, b"")))
    while True:
        yield from decoder.feed(host.ask(wire.Reply.RECORDS, wanted=1))


def corner(identity: wire.Identity, at: tuple[int, int] | None) -> tuple[int, int]:
    """A crop's top left corner: `at` if the crop fits there, or by default the centre's."""
    size = identity.size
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
    if not layout.takes_snapshots(host.identity.record_fields):
        raise InputError("a board with track has no room for snapshots: build one without it")
    _await_camera(host)
    size = _start(host).size
    request = wire.Request.SNAPSHOT, wire.frame_payload(*at)
    wanted = layout.crop_words(size) * layout.WORD_BYTES
    crop = host.ask(wire.Reply.STORED, request, wanted=wanted, advance=advance)
    return layout.decode_crop(crop, size)


def require_camera(identity: wire.Identity) -> wire.Identity:
    if not identity.camera:
        raise LinkError("this bitstream has no camera: build one with --design camera")
    return identity


def _start(host: Host) -> wire.Identity:
    if not require_camera(identity := host.identify()).record_slots:
        raise LinkError("this board shows its results on its screen, and takes only --tune")
    return identity


def _await_camera(host: Host) -> None:
    for count, seen in enumerate(reports(host)):
        if seen.camera == STREAMING:
            return
        if count == _FIRST_FRAME_STATUSES:
            raise LinkError(f"the camera is {seen.camera}: check its wiring")
