"""The Verilog writer, held against Amaranth's simulator on random expressions."""

import operator
import random
import subprocess

import numpy as np
import pytest
from amaranth import Cat, Instance, Module, Mux, Shape, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from skingate.hdl import Design
from skingate.sim import SIMULATORS

SHAPES = {"a": 1, "b": 5, "c": signed(4), "d": signed(7), "e": 8}
OPERATORS = [
    *(getattr(operator, name) for name in ["add", "sub", "mul", "and_", "or_", "xor"]),
    *(getattr(operator, name) for name in ["eq", "ne", "lt", "le", "gt", "ge"]),
    lambda x, y: -x,
    lambda x, y: ~x,
    lambda x, y: abs(x),
    lambda x, y: x.all(),
    lambda x, y: x.any(),
    lambda x, y: x.xor(),
    lambda x, y: x == 0,
    lambda x, y: x - 3,
    lambda x, y: x << y[:2],
    lambda x, y: x >> y[:3],
    lambda x, y: Cat(x).bit_select(y[:2], 3),  # past a signed end, RTLIL and sim differ
    lambda x, y: x[len(x) // 2 :],
    lambda x, y: x.as_signed(),
    lambda x, y: Cat(x, y),
    lambda x, y: Mux(x[0], x, y),
]


class Jumble(wiring.Component):
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.results = {f"q{at}": self.dice.randint(1, 16) for at in range(150)}
        ports = {name: In(shape) for name, shape in SHAPES.items()}
        super().__init__(ports | {name: Out(bits) for name, bits in self.results.items()})

    def term(self, depth):
        if not depth:
            return self.dice.choice(self.leaves)
        value = self.dice.choice(OPERATORS)(self.term(depth - 1), self.term(depth - 1))
        return value if len(value) <= 16 else value[:16]

    def elaborate(self, platform):
        m = Module()
        m.submodules.table = memory = Memory(shape=8, depth=32, init=range(7, 39))
        write = memory.write_port(granularity=4)
        reads = memory.read_port(transparent_for=[write]), memory.read_port(domain="comb")
        m.d.comb += [write.addr.eq(self.b), write.data.eq(self.e), write.en.eq(self.c)]
        m.d.comb += [reads[0].addr.eq(self.d), reads[0].en.eq(~self.c[3]), reads[1].addr.eq(self.e)]
        state = Signal(6, init=9, name="reg")
        with m.Switch(self.b):
            for case in range(4):
                with m.Case(case, case + 9):
                    m.d.sync += state.eq(self.e + case)
        self.leaves = [*(getattr(self, name) for name in SHAPES), state]
        has_read = Signal()  # in Verilog, a read register starts undefined
        m.d.sync += has_read.eq(has_read | reads[0].en)
        self.leaves += [Mux(has_read, reads[0].data, 0), reads[1].data]
        for name in self.results:
            domain = self.dice.choice(["comb", "sync"])
            m.d[domain] += getattr(self, name).eq(self.term(self.dice.randint(1, 3)))
        return m


def jumble(seed):
    return Design.of(Jumble(seed))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_icarus_agrees_with_amaranth(seed):
    dice, widths = (
        np.random.default_rng(seed),
        {name: Shape.cast(shape).width for name, shape in SHAPES.items()},
    )
    pins = {name: dice.integers(0, 1 << widths[name], 300) for name in SHAPES}
    pins["rst"] = dice.random(300) < 0.02
    seen = []
    for simulator in ("amaranth", "cocotb"):
        with SIMULATORS[simulator](jumble(seed)) as circuit:
            seen.append({name: column.tolist() for name, column in circuit.run(pins).items()})
    assert seen[0] == seen[1]


def test_every_width_is_exact(tmp_path):
    (path := tmp_path / "skingate.v").write_text(jumble(0).verilog())
    # Random comparisons are often always true.
    command = ["verilator", "--lint-only", "-Wno-CMPCONST", "-Wno-UNSIGNED", path]
    assert subprocess.run(command, timeout=60).returncode == 0


class Primitive(wiring.Component):
    x: In(2)
    y: Out(3)

    def elaborate(self, platform):
        settings = {"p_MODE": "01", "p_COUNT": 5, "a_keep": 1}
        return Instance("VENDOR_CELL", **settings, i_A=self.x, i_B=1, o_Z=self.y)


def test_unknown_cells_pass_through():
    text = Design.of(Primitive()).verilog()
    for part in ("(* keep = 1 *) VENDOR_CELL #(", '.MODE("01")', ".COUNT(5)", ".A(x)", ".B(1'b1)"):
        assert part in text
