# amaranth: UnusedElaboratable=no
"""Totals by cell, in a RAM that takes a sample every clock."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..ram import Ram


class Histogram(wiring.Component):
    """With `add`, each of `weights` joins its total in `cell`, which holds `samples` at most.

    With `take`, the cell's `totals` come out `latency` clocks later, and it is emptied. Either can
    happen every clock, but `settles` clocks must lie between one kind and the other. A reset keeps
    the totals.
    """

    latency = Ram.latency + 1
    settles = latency + 1  # from a cell's read to its write

    def __init__(self, cells: int, heaviest: Mapping[str, int], samples: int) -> None:
        weights, totals = (
            data.StructLayout({name: range(most * times + 1) for name, most in heaviest.items()})
            for times in (1, samples)
        )
        self._ram = Ram(totals, cells)
        commands = {"add": In(1), "take": In(1), "cell": In(range(cells))}
        super().__init__({**commands, "weights": In(weights), "totals": Out(totals)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = ram = self._ram
        cells = [self.cell]
        for age in range(self.settles):
            cells.append(delayed(m, cells[-1], 1, f"cell{age}"))
        writes = delayed(m, self.add | self.take, self.settles, "writes", reset=True)
        m.d.comb += [ram.r_addr.eq(self.cell), ram.w_addr.eq(cells[-1]), ram.w_en.eq(writes)]

        # A word that is being written cannot be read, so it goes around the RAM.
        collided = delayed(m, writes & (cells[-1] == self.cell), Ram.latency, "collided")
        written = delayed(m, ram.w_data, Ram.latency, "written")
        found = Signal.like(ram.r_data, reset_less=True)
        m.d.sync += found.eq(Mux(collided, written, ram.r_data))
        m.d.comb += self.totals.eq(found)

        # Samples younger than that are in no word yet, so each brings those of its cell along.
        sums = []
        for name, _ in self.weights.shape():
            weight, own = Mux(self.add, self.weights[name], 0), []
            for age, cell in enumerate(cells[:-1]):
                own.append(delayed(m, Mux(cell == self.cell, weight, 0), 1, f"own_{name}{age}"))
                weight = delayed(m, weight, 1, f"{name}{age}")
            a, b, c, d = own
            pairs = [delayed(m, pair, 1, f"pair_{name}") for pair in (a + b, c + d)]
            more = delayed(m, pairs[0] + pairs[1], 1, f"more_{name}")
            sums.append((found[name] + more)[: len(found[name])])
        empties = delayed(m, self.take, self.latency, "empties")
        m.d.comb += ram.w_data.eq(delayed(m, Mux(empties, 0, Cat(sums)), 1, "word"))
        return m
