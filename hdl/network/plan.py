"""When the circuit computes each layer's rows, and where it keeps them.

A band is the 8 lines of one row of cells. Step t starts once band t has come in, and computes one
row of each layer that is due: row j of a layer at step (j << level) + lag.

The layers of one level share a ring buffer of slots. A slot holds one word of channels for a whole
row. The ring advances by one slot for each of the level's rows, so a row's age gives its slot.
"""

from dataclasses import dataclass
from functools import cached_property

from ...golden.network import CELL, Layer, Network

CLOCKS_PER_TERM = 2  # so that a RAM with one port can be written between two reads
FEWEST_TERMS = 4  # of a group, so that its sums have left before the next are ready


@dataclass(frozen=True)
class Plan:
    """A network's schedule and memory map. In its lists, 0 is the features and n is layer n.

    Rows are computed `abreast` cells at a time: 1, or 2 that share their weights.
    """

    network: Network
    abreast: int = 1

    @cached_property
    def lags(self) -> list[int]:
        """The step at which each source's first row is computed."""
        lags, levels = [0], self.network.levels
        for layer in self.network.layers:
            ready = (lags[source] + (row << levels[source]) for source, row, _ in layer.offsets())
            lags.append(max(0, *ready) + layer.wait)
        # A cell of the previous frame is read until half a band after the first step could start.
        return [*lags[:-1], max(1, lags[-1])]

    @property
    def lines(self) -> int:
        """Its own context's delay: the lag, a band to fill, one to compute and half to blend."""
        return (self.lags[-1] + 2) * CELL + CELL // 2

    @property
    def group(self) -> int:
        """The channels that are computed at once."""
        return self.network.group or 2 * self.network.word

    @property
    def top_level(self) -> int:
        return max(self.network.levels)

    def age(self, number: int, source: int, row: int, step: int) -> int:
        """How far its ring has advanced since the row that layer `number` reads was written."""
        level = self.network.levels[source]
        wanted = (step - self.lags[number] >> level) + row
        return (step >> level) - (self.lags[source] >> level) - wanted

    def steps(self, number: int) -> range:
        """The steps at which layer `number` is due, in one period of the schedule."""
        every = 1 << self.network.levels[number]
        return range(self.lags[number] % every, 1 << self.top_level, every)

    @cached_property
    def rows_kept(self) -> list[int]:
        """The rows of each source in its ring. The features and the last layer have other RAMs."""
        kept = [0] * len(self.lags)
        for number, layer in enumerate(self.network.layers[1:], 2):
            for source, row, _ in layer.offsets():
                ages = (self.age(number, source, row, step) for step in self.steps(number))
                kept[source] = max(kept[source], 1 + max(ages))
        return kept

    def words(self, source: int) -> int:
        return -(-self.network.channels[source] // self.network.word)

    def slots(self, level: int, before: int | None = None) -> int:
        """The size of a level's ring, or the first slot of the source `before`."""
        levels = self.network.levels[:before]
        return sum(self.rows_kept[n] * self.words(n) for n, at in enumerate(levels) if at == level)

    def passes(self, level: int, columns: int) -> int:
        """How often a layer of this level runs its terms, for one row."""
        return -(-columns // (self.abreast << level))

    def pitch(self, level: int, columns: int) -> int:
        """The number of addresses in one slot, for rows of up to `columns` cells at level 0."""
        return self.passes(self.top_level, columns) * self.abreast << self.top_level - level

    def ring_words(self, columns: int, below: int | None = None) -> int:
        """The words in all rings, or in those of the levels `below`."""
        levels = range(self.top_level + 1 if below is None else below)
        return sum(self.slots(level) * self.pitch(level, columns) for level in levels)

    def terms_per_group(self, layer: Layer) -> int:
        """A term is one word of inputs."""
        return max(FEWEST_TERMS, sum(self.words(source) for source, _, _ in layer.offsets()))

    def terms(self, layer: Layer) -> int:
        return self.terms_per_group(layer) * -(-layer.channels // self.group)
