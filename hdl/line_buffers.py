# amaranth: UnusedElaboratable=no
"""A pixel's neighbours: line buffers give its column, and a shift register its row."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from operator import or_
from typing import Any, Self

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from .flops import at_line_start, delayed, late_position, load_enable, plus_one
from .ram import Ram
from .stage import StageConfig

Pixel = dict[str, Value]
Beat = list[Pixel]  # by lane
Side = tuple[Sequence[Beat], Sequence[Value], int | None]  # see `_bounded`

_MUXES_A_CLOCK = 3


@dataclass(frozen=True)
class Flow:
    """Beats inside a circuit, `clocks` after its input, with the fields that only pass through."""

    valid: Value
    marks: Any
    carried: Beat
    clocks: int = 0

    @classmethod
    def of(cls, port: Any, config: StageConfig, carried: Iterable[str]) -> Self:
        layout = data.StructLayout(config.marks)
        marks = layout(port.p.as_value()[: layout.size])
        return cls(port.valid, marks, cls.lanes_of(port, config, carried))

    @staticmethod
    def lanes_of(port: Any, config: StageConfig, names: Iterable[str]) -> Beat:
        return [
            {name: port.p[name].word_select(lane, config.given[name]) for name in names}
            for lane in range(config.lanes)
        ]

    def later(self, m: Module, clocks: int) -> Flow:
        valid = delayed(m, self.valid, clocks, "valid", reset=True)
        marks = delayed(m, self.marks, clocks, "marks")
        return Flow(valid, marks, _delayed(m, self.carried, clocks), self.clocks + clocks)


def columns(
    m: Module, flow: Flow, read: Beat, radius: int, config: StageConfig
) -> tuple[Flow, list[list[Pixel]]]:
    """The flow `radius` lines later, and for each lane its column of `read`, from the top."""
    if not radius:
        return flow, [[pixel] for pixel in read]
    both = [passed | pixel for passed, pixel in zip(flow.carried, read, strict=True)]
    ahead = replace(flow, carried=both).later(m, Ram.latency - 1)
    now = ahead.later(m, 1)

    # One word holds a whole column, which moves up a line as it is written back.
    lines = [now.carried]
    for age in range(1, 2 * radius + 1):
        lines.append(_like(both if age <= radius else read, f"line{age}"))
    stored = [(age, *place) for age in range(1, len(lines)) for place in _places(lines[age])]
    word = Cat(lines[age][lane][name] for age, lane, name in stored)
    m.submodules.lines = ram = Ram(len(word), max(config.line_beats, 2))
    bits = len(ram.r_addr)
    m.d.comb += [
        ram.r_addr.eq(_read_address(m, bits, flow, config.is_raster)),
        word.eq(ram.r_data),
        ram.w_en.eq(now.valid),
        ram.w_addr.eq(late_position(m, bits, ahead.valid, ahead.marks.last, "write_x")),
        ram.w_data.eq(Cat(lines[age - 1][lane][name] for age, lane, name in stored)),
    ]

    # Marks are the same all along a line, or belong to its last beat, so they need no RAM.
    ends = [now.marks]
    for age in range(1, 2 * radius):
        ends.append(Signal(flow.marks.shape(), name=f"end_of_line{age}", init={"top": 1}))
    starts_line = at_line_start(m, now.valid, now.marks.last)
    m.d.sync += [
        load_enable(now.valid & now.marks.last, older, newer) for newer, older in pairwise(ends)
    ]
    centre, marks = ends[radius], Signal(flow.marks.shape())
    m.d.comb += [
        marks.first.eq(centre.real & centre.top & starts_line),
        marks.last.eq(now.marks.last),
        marks.real.eq(centre.real),
        marks.top.eq(centre.top),
        marks.end.eq(centre.real & ends[radius - 1].top & now.marks.last),
        marks.padding.eq(Mux(now.marks.last, centre.padding, 0)),
    ]

    column = [_only(line, read) for line in lines]
    above = column[radius:], [each.top for each in ends[radius:]], None
    below = column[radius::-1], [each.top for each in ends[radius - 1 :: -1]], None
    column, clocks = _within_borders(m, above, below, radius)
    result = Flow(now.valid, marks, _only(lines[radius], flow.carried), now.clocks).later(m, clocks)
    return result, [list(lane) for lane in zip(*column, strict=True)]


def rows(m: Module, flow: Flow, beat: Beat, radius: int) -> tuple[Flow, list[list[Pixel]]]:
    """The flow once its right-hand neighbours have come, and for each lane its row of `beat`."""
    if not radius:
        return flow, [[pixel] for pixel in beat]
    lanes = len(beat)
    reach = -(-radius // lanes)
    if lanes > 1:
        filled = _bounded(m, ([[pixel] for pixel in beat], flow.marks.padding[1:], None))
        flow, beat = flow.later(m, 1), _delayed(m, [pixel for (pixel,) in filled], 1)

    # Between lines the register shifts by itself, so that a line comes out without the next one.
    between_lines = at_line_start(m, flow.valid, flow.marks.last, "between_lines")
    shifts = flow.valid | between_lines
    present = Signal(reach + 1)
    breaks = Signal(2 * reach + 1, init=-1 % (2 << 2 * reach))
    beats = [beat, *(_like(beat, f"slot{at}") for at in range(2 * reach + 1))]
    carried = [flow.carried, *(_like(flow.carried, f"slot{at}") for at in range(reach + 1))]
    marks = [flow.marks, *(Signal.like(flow.marks, reset_less=True) for _ in range(reach + 1))]
    m.d.sync += [
        load_enable(shifts, present, Cat(flow.valid, present)),
        load_enable(shifts, breaks, Cat(flow.marks.last | ~flow.valid, breaks)),
    ]
    with m.If(shifts):
        m.d.sync += [
            *(older.eq(newer) for newer, older in pairwise(marks)),
            *(_whole(older).eq(_whole(newer)) for newer, older in pairwise(beats)),
            *(_whole(older).eq(_whole(newer)) for newer, older in pairwise(carried)),
        ]
    valid = delayed(m, shifts, 1, "shifted", reset=True) & present[-1]

    slots = beats[1:]
    left, right = (
        (slots[reach:], breaks[reach + 1 :], 0),
        (slots[reach::-1], breaks[reach:0:-1], -1),
    )
    bounded, clocks = _within_borders(m, left, right, radius)
    row = [pixel for each in bounded for pixel in each]
    centre = Signal.like(flow.marks)
    m.d.comb += [centre.eq(marks[-1]), centre.last.eq(breaks[reach])]  # which is the same bit
    result = Flow(valid, centre, carried[-1], flow.clocks + 1 + reach).later(m, clocks)
    starts = range(reach * lanes - radius, (reach + 1) * lanes - radius)
    return result, [row[start : start + 2 * radius + 1] for start in starts]


def with_held_marks(m: Module, early: Flow, late: Flow) -> Flow:
    """`late`, with the marks that change only by the line taken straight from `early`.

    That is one register for each, in place of one for each clock between the two flows. Every line
    must have more beats than there are such clocks.
    """
    top, real, ends = (Signal(name=name, reset_less=True) for name in ("top", "real", "ends"))
    starts_line = at_line_start(m, late.valid, late.marks.last, "starts")
    is_between = Mux(late.valid, late.marks.last, starts_line)
    m.d.sync += load_enable(is_between, Cat(top, real), Cat(early.marks.top, early.marks.real))
    m.d.sync += load_enable(early.valid & early.marks.last, ends, early.marks.end)
    marks = Signal.like(late.marks)
    m.d.comb += [marks.eq(late.marks), marks.top.eq(top), marks.real.eq(real)]
    m.d.comb += [marks.first.eq(top & real & starts_line), marks.end.eq(ends & late.marks.last)]
    return replace(late, marks=marks)


def _read_address(m: Module, bits: int, flow: Flow, is_raster: bool) -> Value:
    """A beat's column."""
    x, clears = Signal(bits, name="read_x", reset_less=True), Signal(init=1)
    if is_raster:
        # With no gaps, `valid` need only start it. The pause gives time to clear it.
        m.d.sync += clears.eq(flow.valid & flow.marks.last)
        m.d.sync += x.eq(Mux(clears, 0, Cat(x[0] ^ flow.valid, x[1:] + x[0])))
        return x
    # A reset acts a clock late, which keeps it off the enable. A frame's top line reads nothing.
    m.d.sync += clears.eq(0)
    with m.If(flow.valid | clears):
        m.d.sync += x.eq(Mux(flow.marks.last | clears, 0, plus_one(x)))
        m.d.sync += x[:1].eq(flow.valid & ~flow.marks.last & (clears | ~x[0]))
    return x


def _within_borders(m: Module, before: Side, after: Side, radius: int) -> tuple[list[Beat], int]:
    """Both sides in order, and the clocks that they take: none for the few gates of three bits."""
    centre, reach = before[0][0], len(before[0]) - 1
    cuts = range(0, reach, _MUXES_A_CLOCK) if reach >= _MUXES_A_CLOCK else range(0)
    clocks = int(radius > 1 or len(_whole(centre[:1])) > 1)
    beats = *_bounded(m, before, cuts)[::-1], *_bounded(m, after, cuts)[1:]
    return [_delayed(m, each, clocks) for each in beats], len(cuts) + clocks


def _bounded(m: Module, side: Side, cuts: Container[int] = ()) -> list[Beat]:
    """A side has beats from the centre outward, their borders, and maybe an edge lane.

    All beats past the first border repeat the last before it, or in every lane its edge lane.
    That is a chain of multiplexers, with a register in front of each of `cuts`.
    """
    outward, borders, edge = side
    beats = list(outward)
    outside = list(borders[: len(beats) - 1])
    for at in range(len(outside)):
        if at % _MUXES_A_CLOCK == 0:
            group = slice(max(0, at - 1), at + _MUXES_A_CLOCK)
            outside[group] = accumulate(outside[group], or_)
        if at in cuts:
            beats = [_delayed(m, each, 1) for each in beats]
            outside = list(delayed(m, Cat(outside), 1, "outside"))
        repeated = beats[at] if edge is None else [beats[at][edge]] * len(beats[at])
        beats[at + 1] = [
            {name: Mux(outside[at], inner[name], value) for name, value in pixel.items()}
            for pixel, inner in zip(beats[at + 1], repeated, strict=True)
        ]
    return beats


def _places(beat: Beat) -> list[tuple[int, str]]:
    return [(lane, name) for lane, pixel in enumerate(beat) for name in pixel]


def _whole(beat: Beat) -> Value:
    return Cat(beat[lane][name] for lane, name in _places(beat))


def _only(beat: Beat, like: Beat) -> Beat:
    return [{name: pixel[name] for name in like[0]} for pixel in beat]


def _like(beat: Beat, suffix: str) -> Beat:
    return [
        {name: Signal(v.shape(), name=f"{name}_{suffix}", reset_less=True) for name, v in p.items()}
        for p in beat
    ]


def _delayed(m: Module, beat: Beat, clocks: int) -> Beat:
    return [{name: delayed(m, v, clocks, name) for name, v in pixel.items()} for pixel in beat]
