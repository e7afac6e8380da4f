"""A few frames for the exported testbench, as values on the ports, with golden's answers."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from ..hdl import Options
from ..hdl.interfaces.axis import pixel_layout
from ..hdl.options import Size
from ..hdl.stages import Staged
from ..hdl.streams import Fields
from ..sim.traffic import Traffic

Row = dict[str, int]  # by port

_PIXELS = 1024  # about so many in a frame, to keep the file short
_WHOLE = 4 * _PIXELS  # the largest fixed frame that stages are sent in full
_CANDIDATES = 1 << 16
_PATCHWORKS = 16
_TAN = np.array([224, 172, 140])


@dataclass(frozen=True)
class Vector:
    """One beat or, for video, one clock. `ignored` has ones on the bits that may be anything.

    Stages need `rest` idle clocks after it.
    """

    sent: Row
    expected: Row
    ignored: Row
    rest: int = 0


@dataclass(frozen=True)
class Script:
    """The first `answered` vectors come out. `records` has each frame's regions, if they do."""

    vectors: list[Vector]
    answered: int
    records: list[list[Row]] = field(default_factory=list)


def script(pipeline: Pipeline, options: Options, staged: Staged | None) -> Script:
    sizes, is_cut = _sizes(pipeline, options), False
    if staged:
        sizes, is_cut = _staged_sizes(sizes, options, staged.lines)
    random = np.random.default_rng(0)
    draw = _patchwork if pipeline.is_network else _frame
    frames = [draw(pipeline, random, *size) for size in sizes]
    traffic = Traffic(pipeline, options.output, frames, options.lanes)
    vectors = _vectors(pipeline, options, traffic)
    if not staged:
        return Script(vectors, len(vectors))
    for (width, height), start in zip(sizes, traffic.starts, strict=False):
        beats = staged.beats(width)
        rests = [staged.idle_after_line_at(width)] * (height - 1) + [staged.idle_after_frame(width)]
        for at, rest in zip(start - 1 + beats * np.arange(1, height + 1), rests, strict=True):
            vectors[at] = replace(vectors[at], rest=rest)
    if is_cut:
        return Script(vectors, len(vectors) - staged.lines * staged.beats(sizes[0][0]))
    found = [planes["regions"] for planes in traffic.golden if "regions" in planes]
    records = [[{f"r_{k}": v for k, v in each._asdict().items()} for each in f] for f in found]
    return Script(vectors, len(vectors), records)


def _vectors(pipeline: Pipeline, options: Options, traffic: Traffic) -> list[Vector]:
    if options.max_size:
        traffic.add_sizes()
    zeroes_spare_lanes = options.size or options.max_size
    ignored = {port: ~column for port, column in traffic.cares.items() if not zeroes_spare_lanes}

    def row(columns: dict[str, np.ndarray], at: int) -> Row:
        return {port: int(column[at]) for port, column in columns.items()}

    plain = [
        Vector(row(traffic.beats, at), row(traffic.expects, at), row(ignored, at))
        for at in range(traffic.count)
    ]
    if options.interface == "video":
        return _with_blanking(plain)
    if options.interface != "axis":
        return plain
    taken, given, lanes = INPUTS[pipeline.input], traffic.fields, options.lanes
    return [
        Vector(
            _packed(each.sent, "i", "s_axis", taken, lanes),
            _packed(each.expected, "o", "m_axis", given, lanes),
            _packed(each.ignored, "o", "m_axis", given, lanes),
        )
        for each in plain
    ]


def _sizes(pipeline: Pipeline, options: Options) -> list[Size]:
    """A tall fixed frame is cut short, which the circuit takes as an early start of the next."""
    if options.size:
        width, height = options.size
        return [(width, min(height, max(1, _PIXELS // width)))] * 2
    step = 2 if pipeline.input == "ycbcr422" else 1
    widest, tallest = options.max_size or (_PIXELS, _PIXELS)
    wishes = (3 * options.lanes + step, 2), (step, 3), (38, _PIXELS // 38)
    return [(min(width, widest) // step * step, min(height, tallest)) for width, height in wishes]


def _staged_sizes(sizes: list[Size], options: Options, lines: int) -> tuple[list[Size], bool]:
    """Stages finish every frame, so of a large one they get only the top, and then nothing."""
    if not options.size:
        return [*sizes, sizes[-1]], False
    width, height = options.size
    sent = sizes[0][1] + 1 + lines
    if width * height <= _WHOLE or sent >= height:
        return [options.size] * 2, False
    return [(width, sent)], True


def _frame(pipeline: Pipeline, random: np.random.Generator, width: int, height: int) -> np.ndarray:
    """Random colours. Few of those are skin, so over half are drawn again from skin."""
    frame = random.integers(0, 256, (height, width, 3), np.uint8)
    if not pipeline.is_converter:
        pairs = random.integers(0, 256, (_CANDIDATES, 1, 3), np.uint8).repeat(2, axis=1)
        if len(skin := pairs[pipeline.per_pixel.mask(pairs)]):
            chosen = random.random((height, width)) < 0.6
            frame[chosen] = random.choice(skin, np.count_nonzero(chosen))
            if pipeline.stages:  # which would clean speckles away, and leave no skin to check
                surest = skin[pipeline.per_pixel.score(skin[:, None].repeat(2, 1))[:, 0].argmax()]
                frame[: height * 3 // 4, width // 4 : width * 3 // 4] = surest
    return frame


def _patchwork(
    pipeline: Pipeline, random: np.random.Generator, width: int, height: int
) -> np.ndarray:
    """A network sees no skin in noise. So this draws grainy patches, half of them in shades of tan,
    and of several such frames keeps the one whose top lines come nearest to being half skin.
    """

    def draw() -> np.ndarray:
        side = random.integers(8, max(9, width // 2))
        y, x = np.mgrid[:height, :width] // side
        patches = y.max() + 1, x.max() + 1, 1
        tan = _TAN * random.uniform(0.5, 1.1, patches)
        colours = np.where(
            random.random(patches) < 0.5, tan, random.integers(0, 256, (*patches[:2], 3))
        )
        grain = random.normal(0, 2, (height, width, 3))
        return (colours[y, x] + grain).clip(0, 255).astype(np.uint8)

    frames = (draw() for _ in range(_PATCHWORKS))
    return min(frames, key=lambda frame: abs(pipeline.mask(frame)[:2].mean() - 0.5))


def _packed(row: Row, stream: str, bus: str, fields: Fields, lanes: int) -> Row:
    rest, data = dict(row), 0
    values = {name: rest.pop(f"{stream}_{name}", 0) for name in fields}
    for lane in reversed(range(lanes)):
        for name, bits in reversed(pixel_layout(fields).items()):
            value = values[name] >> lane * fields[name] & (1 << fields[name]) - 1
            data = data << bits | (255 * value if name == "skin" else value)
    marks = {f"{stream}_first": f"{bus}_tuser", f"{stream}_last": f"{bus}_tlast"}
    return {marks.get(port, port): value for port, value in rest.items()} | {f"{bus}_tdata": data}


def _with_blanking(beats: list[Vector]) -> list[Vector]:
    """Syncs are active high. Outside DE the inputs hold the last pixel, which must not show."""

    def clock(beat: Vector, de: int = 0, hsync: int = 0, vsync: int = 0) -> Vector:
        timing = {"de": de, "hsync": hsync, "vsync": vsync}
        sent, expected = (
            {f"{side}_{name}": level for name, level in timing.items()}
            | {port: row[port] * shown for port in row if port[2:] not in ("first", "last")}
            for side, row, shown in (("i", beat.sent, 1), ("o", beat.expected, de))
        )
        return Vector(sent, expected, beat.ignored if de else {})

    clocks = []
    for beat in beats:
        if beat.sent["i_first"]:
            clocks += [clock(beat, vsync=level) for level in (1, 0)]
        clocks.append(clock(beat, de=1))
        if beat.sent["i_last"]:
            clocks += [clock(beat, hsync=level) for level in (0, 1, 0)]
    return clocks
