"""Circuits that are broken on purpose: every simulator must notice, and name the place."""

from dataclasses import replace

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring

from skingate.golden import Pipeline, Rule, colour
from skingate.hdl import Core, Design, Edge, Options, top_level
from skingate.models import load_model
from skingate.sim import Bench
from skingate.support.errors import ToolError

every_simulator = pytest.mark.parametrize(
    "simulator",
    [
        "compiled",
        "amaranth",
        "cocotb",
        pytest.param("cocotb-verilator", marks=pytest.mark.slow),
    ],
)


class Tampered(wiring.Component):
    """A component whose wiring `change` may override."""

    def __init__(self, inner, change):
        super().__init__(inner.signature)
        self.inner, self.change = inner, change
        self.latency, self.window = inner.latency, getattr(inner, "window", None)

    def elaborate(self, platform):
        m = Module()
        m.submodules.inner = self.inner
        wiring.connect(m, wiring.flipped(self), self.inner)
        self.change(m, self, self.inner)
        return m


def late(m, value):
    delayed = Signal()
    m.d.sync += delayed.eq(value)
    return delayed


def fault(name, design, frame, simulator="compiled", **options):
    with Bench(load_model(name), simulator=simulator, design=design, **options) as bench:
        bench.send(frame)
    assert bench.result.mismatches
    return bench.result.first_mismatch


@every_simulator
@pytest.mark.parametrize("interface", ["bare", "stream"])
def test_a_sound_circuit_passes(simulator, interface, noise):
    frames = noise(7, 31), noise(1, 1), noise(3, 1)
    model = load_model("ycbcr")
    with Bench(model, Options(interface), simulator, stalls=True) as bench:
        bench.send(noise(9, 9), reset_after=30)
        outputs = bench.send(*frames)
    assert bench.result.mismatches == 0
    for frame, found in zip(frames, outputs, strict=True):
        np.testing.assert_equal(found, model.predict(frame))


@every_simulator
def test_a_wrong_coefficient(simulator, monkeypatch, noise):
    with monkeypatch.context() as patch:
        patch.setattr(colour, "CR_GAIN", colour.CR_GAIN + 8)
        design = replace(top_level(load_model("ycbcr")), recipe=None)  # keep it from the cache
    found = fault("ycbcr", design, noise(10, 30), simulator)
    assert found.port == "o_cr"
    assert abs(found.expected - found.actual) == 1


@every_simulator
def test_a_bound_off_by_one(simulator):
    design = top_level(Pipeline(Rule("77 <= cb <= 127 and 134 <= cr <= 173")))
    frame = np.full((3, 5, 3), (224, 172, 138), np.uint8)
    frame[1, 2] = 110, 100, 90  # Cr is 134
    frame[2, 3] = 108, 100, 90  # Cr is 133
    assert str(fault("box", design, frame, simulator)) == (
        f"cycle {13 + design.latency}, pixel x=3 y=2, RGB (108, 100, 90): "
        "o_skin expected 1, actual 0"
    )


@every_simulator
def test_a_mark_one_cycle_late(simulator, noise):
    def change(m, outer, inner):
        m.d.comb += outer.o.p.last.eq(late(m, inner.o.p.last))

    design = Design.of(Tampered(Core(load_model("box")), change))
    found = fault("box", design, noise(3, 5), simulator)
    assert (found.port, found.cycle) == ("o_last", 4 + design.latency)


def test_right_values_at_the_wrong_time(noise):
    core = Core(load_model("box"))
    shorter = Tampered(core, lambda *_: None)
    shorter.latency -= 1
    found = fault("box", Design.of(shorter), noise(3, 5))
    assert (found.port, found.cycle) == ("o_valid", core.latency - 1)


@pytest.mark.parametrize(
    ("change", "port"),
    [
        (lambda m, outer, inner: inner.o.ready.eq(1), "o_"),
        (lambda m, outer, inner: outer.i.ready.eq(1), "i_ready"),
        (lambda m, outer, inner: outer.o.valid.eq(0), "o_valid"),
        (lambda m, outer, inner: outer.o.valid.eq(1), "o_valid"),
    ],
    ids=["drops stalled beats", "overflows", "hangs", "babbles"],
)
def test_broken_handshakes(change, port, noise):
    def apply(m, outer, inner):
        m.d.comb += change(m, outer, inner)

    design = Design.of(Tampered(Edge(Core(load_model("box"))), apply))
    found = fault("box", design, noise(40, 50), options=Options("stream"), stalls=True)
    assert found.port.startswith(port)


def test_a_reset_that_is_ignored(noise):
    class Deaf(Core):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            valid = Signal(self.latency, reset_less=True)
            m.d.sync += valid.eq(valid << 1 | self.i.valid)
            m.d.comb += self.o.valid.eq(valid[-1])
            return m

    model = load_model("box")
    with Bench(model, simulator="amaranth", design=Design.of(Deaf(model))) as bench:
        bench.send(noise(5, 5), reset_after=12)
        assert bench.result.mismatches == 0
        bench.send(noise(5, 5))
    assert (bench.result.first_mismatch.port, bench.result.first_mismatch.cycle) == ("o_valid", 13)


def test_a_trace_shows_a_late_mismatch_beside_golden(tmp_path):
    design = top_level(Pipeline(Rule("77 <= cb <= 127 and 134 <= cr <= 173")))
    frame = np.zeros((400, 500, 3), np.uint8)
    frame[300, 0] = 108, 100, 90
    found = fault("box", design, frame, trace=tmp_path / "trace.vcd")
    text = (tmp_path / "trace.vcd").read_text()
    golden = text.split("$scope module golden")[1].split(" o_skin")[0].split()[-1]
    assert f"1{golden}" in text.split(f"#{10 * found.cycle}\n")[1].split("\n#")[0].split()


@pytest.mark.parametrize(("simulator", "variable"), [("compiled", "CXX"), ("cocotb", "IVERILOG")])
def test_a_missing_simulator_is_an_error(simulator, variable, monkeypatch):
    monkeypatch.setenv(variable, "no-such-program")
    with pytest.raises(ToolError, match="no-such-program"):
        Bench(load_model("box"), simulator=simulator)


def test_too_old_a_verilator_is_named(tmp_path, monkeypatch):
    (old := tmp_path / "verilator").write_text("#!/bin/sh\necho Verilator 5.006 2023-01-22")
    old.chmod(0o755)
    monkeypatch.setenv("VERILATOR", str(old))
    with pytest.raises(ToolError, match=r"5\.036 or later, not 5\.006"):
        Bench(load_model("box"), simulator="cocotb-verilator")
