# amaranth: UnusedElaboratable=no
"""Totals by bin, in a RAM that takes a sample every clock."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, equal_parts
from ..ram import Ram


class Histogram(wiring.Component):
    """With `add`, each of `weights` joins its total in `bin`, which holds `samples` at most.

    With `take`, the bin's `totals` come out `latency` clocks later, and it is emptied. Either can
    happen every clock, but `settles` clocks must lie between one kind and the other. A reset keeps
    the totals.
    """

    latency = 2 + Ram.latency
    settles = Ram.latency + 2  # from a bin's read to its write

    def __init__(self, bins: int, heaviest: Mapping[str, int], samples: int) -> None:
        weights, totals = (
            data.StructLayout({name: range(most * times + 1) for name, most in heaviest.items()})
            for times in (1, samples)
        )
        self._ram = Ram(totals, bins)
        commands = {"add": In(1), "take": In(1), "bin": In(range(bins))}
        super().__init__({**commands, "weights": In(weights), "totals": Out(totals)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = ram = self._ram
        bins = [self.bin]
        for age in range(1 + self.settles):
            bins.append(delayed(m, bins[-1], 1, f"bin{age}"))
        # The bin that is being read, against itself and each older one.
        is_same = [delayed(m, equal_parts(each, self.bin), 1, "same").all() for each in bins[:-1]]
        writes = delayed(m, self.add | self.take, 1 + self.settles, "writes", reset=True)
        m.d.comb += [ram.r_addr.eq(bins[1]), ram.w_addr.eq(bins[-1]), ram.w_en.eq(writes)]

        # A word that is being written cannot be read, so it goes around the RAM.
        collided = delayed(m, writes & is_same[-1], Ram.latency, "collided")
        written = delayed(m, ram.w_data, Ram.latency, "written")
        found = Signal.like(ram.r_data, reset_less=True)
        m.d.sync += found.eq(Mux(collided, written, ram.r_data))
        m.d.comb += self.totals.eq(found)

        # Samples younger than that are in no word yet, so each brings those of its bin along.
        sums = []
        for name, _ in self.weights.shape():
            weight, own = Mux(self.add, self.weights[name], 0), []
            for age in range(self.settles):
                weight = delayed(m, weight, 1, f"{name}{age}")
                same = weight & is_same[age].as_signed()  # a Mux would become a slow reset
                own.append(delayed(m, same[: len(weight)], 1, f"own_{name}{age}"))
            a, b, c, d = own
            pairs = [delayed(m, pair, 1, f"pair_{name}") for pair in (a + b, c + d)]
            more = delayed(m, pairs[0] + pairs[1], 1, f"more_{name}")
            sums.append((found[name] + more)[: len(found[name])])
        empties = delayed(m, self.take, self.latency, "empties")
        m.d.comb += ram.w_data.eq(delayed(m, Mux(empties, 0, Cat(sums)), 1, "word"))
        return m
