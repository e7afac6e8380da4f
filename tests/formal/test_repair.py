# amaranth: UnusedElaboratable=no
"""The real `FrameRepair`, on any stream of marks and any sizes up to 6x5."""

from types import SimpleNamespace

import pytest
from amaranth import Assert, Assume, Cover, Fragment, Module, Mux, Signal, Value

from skingate.hdl import Options
from skingate.hdl.frames.repair import FrameRepair
from skingate.hdl.frames.size import decode_size

LARGEST = 6, 5
MODES = {
    "trims": (False, False, False),
    "fills lines": (True, False, False),
    "fills frames": (True, True, False),
    "can be cut": (True, True, True),
}


def before(m, value):
    held = Signal(Value.cast(value).shape())
    m.d.sync += held.eq(value)
    return held


def source(m, repair, holds_size):
    """Any source that holds a stalled beat. It gives its inputs, and the place of its last beat."""
    i, width, height = repair.i, Signal(3), Signal(3)
    first, last, pixel = Signal(), Signal(), Signal(2)
    m.d.comb += [i.p.first.eq(first), i.p.last.eq(last), i.p.pixel.eq(pixel)]
    m.d.comb += [i.p[name].eq(value) for name, value in decode_size(width, height, 1).items()]
    m.d.comb += Assume(
        (width >= 1) & (width <= LARGEST[0]) & (height >= 1) & (height <= LARGEST[1])
    )
    is_stalled, offered = before(m, i.valid & ~i.ready), before(m, i.p)
    m.d.comb += Assume(~is_stalled | i.valid & (i.p.as_value() == offered))

    names = ("x", "y", "width", "height")
    s = SimpleNamespace(**{name: Signal(3, name=name) for name in names}, ended=Signal())
    x = Mux(first | s.ended, 0, s.x + (s.x < s.width))  # these stop just outside the frame
    y = Mux(first, 0, s.y + (s.ended & (s.y < s.height)))
    with m.If(i.valid & i.ready):
        m.d.sync += [s.x.eq(x), s.y.eq(y), s.ended.eq(last)]
        with m.If(first):
            m.d.sync += [s.width.eq(width), s.height.eq(height)]
    if holds_size:
        is_same = (width == s.width) & (height == s.height)
        m.d.comb += Assume(is_same | i.valid & first | (s.width == 0))
    s.was_cut = Signal()
    m.d.sync += s.was_cut.eq(
        s.was_cut & ~(i.valid & i.ready & first) | repair.cut & repair.in_frame
    )
    s.took, s.pixel, s.is_stalled = before(m, i.valid & i.ready), before(m, pixel), is_stalled
    s.is_inside = (s.x < s.width) & (s.y < s.height)
    s.waits_to_start = is_stalled & before(m, first)
    return s, [i.valid, first, last, pixel, width, height]


def promise(m, repair, sent, fills_lines, fills_frames, can_cut):
    """Sees only the ports. It gives the place of the latest beat on `o`."""
    o = repair.o
    is_held, shown = before(m, o.valid & ~o.ready), before(m, o.p)
    with m.If(is_held):
        m.d.comb += Assert(o.valid & (o.p.as_value() == shown), "a stalled beat is held")
    is_new = o.valid & ~is_held
    now = SimpleNamespace(x=Signal(3), y=Signal(3), ended=Signal(), is_open=Signal())
    was = SimpleNamespace(**{name: before(m, value) for name, value in vars(now).items()})
    m.d.comb += [
        now.x.eq(Mux(is_new, Mux(o.p.first | was.ended, 0, was.x + 1), was.x)),
        now.y.eq(Mux(is_new, Mux(o.p.first, 0, was.y + was.ended), was.y)),
        now.ended.eq(Mux(is_new, o.p.last, was.ended)),
        now.is_open.eq(Mux(is_new, ~o.p.end, was.is_open)),
    ]
    is_full, is_bottom = now.x == sent.width - 1, now.y == sent.height - 1
    with m.If(is_new):
        m.d.comb += Assert((now.x < sent.width) & (now.y < sent.height), "no beat lies outside")
        m.d.comb += Assert(o.p.first | was.is_open, "no beat comes between frames")
        m.d.comb += Assert(o.p.end == o.p.last & is_bottom, "the last line ends the frame")
        ends_early = sent.ended & (not fills_lines)
        m.d.comb += Assert(o.p.last == is_full | ends_early, "a line ends at the width")
        if fills_frames:
            m.d.comb += Assert(~(o.p.first & was.is_open), "every frame is whole")
        with m.If(~sent.took):
            is_zero = (o.p.pixel == 0) & ~o.p.first & fills_lines
            m.d.comb += Assert(is_zero, "only zeros are made up")
    passes = sent.is_inside & ~before(m, sent.was_cut & ~repair.i.p.first)
    with m.If(sent.took):
        m.d.comb += Assert(is_new == passes, "just the beats inside the frame pass")
        is_same = (now.x == sent.x) & (now.y == sent.y) & (o.p.pixel == sent.pixel)
        m.d.comb += Assert(~is_new | is_same, "a beat keeps its place and value")
    m.d.comb += Assert(~sent.is_stalled | o.valid, "the source waits only for a beat on o")

    dropped, made_up = Signal(), Signal()
    m.d.sync += dropped.eq(dropped | sent.took & ~is_new & sent.width.any())
    m.d.sync += made_up.eq(made_up | is_new & ~sent.took | (not fills_lines))
    is_whole = sent.took & is_new & o.p.end & is_full & (now.x > 0) & (now.y > 0)
    m.d.comb += Cover(dropped & made_up & is_whole, "a frame ends well after faults")
    return now


def add_invariants(m, s, repair, sent, now, fills_lines, can_cut):
    """What the repairer's registers hold. These are proved too, and carry the induction."""
    m.d.comb += Assert((sent.width <= LARGEST[0]) & (sent.height <= LARGEST[1]))
    m.d.comb += Assert((sent.x <= sent.width) & (sent.y <= sent.height))
    m.d.comb += Assert((now.is_open == repair.in_frame) & (~sent.was_cut | can_cut))
    if fills_lines:
        m.d.comb += Assert(s.abandoned == sent.was_cut & now.is_open)
        m.d.comb += Assert(s.is_short == now.is_open & ~s.is_full & sent.ended)
    with m.If(now.is_open):
        m.d.comb += Assert((s.source_ended == sent.ended) & (sent.width > 0) & (sent.height > 0))
        if fills_lines:
            m.d.comb += Assert((s.x_limit == sent.width - 2) & (s.y_limit == sent.height - 2))
            m.d.comb += Assert(s.two_beats == (sent.width == 2))
        axes = ("x", now.x, sent.width, s.is_full), ("y", now.y, sent.height, s.is_bottom)
        for axis, at, size, is_last in axes:
            count, matches = (vars(s)[axis + end] for end in ("", "_matches"))
            m.d.comb += Assert((at < size) & (is_last == (at == size - 1)))
            is_counted = (count == (at + 1)[: len(count)]) & (matches.all() == (at == size - 2))
            m.d.comb += Assert(is_last | is_counted)
        m.d.comb += Assert(now.ended == s.is_full | s.source_ended & (not fills_lines))
        m.d.comb += Assert(~(now.ended & s.is_bottom))
        with m.If(~sent.waits_to_start & ~sent.was_cut):
            is_abreast = (sent.x == now.x) | s.is_full & (sent.x == sent.width)
            m.d.comb += Assert((sent.y == now.y) & (is_abreast | sent.ended & fills_lines))
    with m.Elif(~sent.waits_to_start & ~sent.was_cut):
        is_beyond = sent.ended | (sent.x + 1 >= sent.width)
        m.d.comb += Assert((sent.y == sent.height) | (sent.y + 1 == sent.height) & is_beyond)


def harness(mode, fault=None, invariants=True):
    fills = MODES[mode]
    repair = FrameRepair({"pixel": 2}, Options(max_size=LARGEST), *fills)
    inner = repair.elaborate(None)
    if fault:
        fault(inner, repair)
    m = Module()
    m.submodules.repair = fragment = Fragment.get(inner, None)
    sent, inputs = source(m, repair, holds_size=not fills[0])
    now = promise(m, repair, sent, *fills)
    if invariants:
        named = {each.name: each for each in fragment.statements["sync"]._lhs_signals()}
        add_invariants(m, SimpleNamespace(**named), repair, sent, now, *fills[::2])
    return m, inputs + [repair.o.ready] * fills[0] + [repair.cut] * fills[2]


@pytest.mark.parametrize("mode", MODES)
def test_the_repairer_keeps_its_promise_for_ever(sby, mode):
    assert sby(*harness(mode), "prove", depth=4) == ("PASS", set())
    assert sby(*harness(mode), "cover", depth=14) == ("PASS", {"a frame ends well after faults"})


def never_stalls(m, repair):
    m.d.comb += repair.i.ready.eq(1)


def ends_no_frame(m, repair):
    m.d.comb += repair.o.p.end.eq(0)


def drops_nothing(m, repair):
    with m.If(repair.i.valid & repair.i.ready):
        m.d.sync += repair.o.valid.eq(1)


@pytest.mark.parametrize("fault", [never_stalls, ends_no_frame, drops_nothing])
def test_a_broken_repairer_breaks_the_promise(sby, fault):
    verdict, messages = sby(*harness("fills frames", fault, invariants=False), "bmc", depth=8)
    assert (verdict, bool(messages)) == ("FAIL", True)
