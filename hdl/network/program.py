"""A network as the contents of three ROMs: what to read, its weights, and the biases."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from ...golden.network import FEATURES, Layer
from .plan import CLOCKS_PER_TERM, FEWEST_TERMS, Plan

DRAIN_CLOCKS = FEWEST_TERMS * CLOCKS_PER_TERM  # in which a group's sums leave


@dataclass(frozen=True)
class Program:
    """Each layer computes a cell in groups of channels, and a group term by term."""

    plan: Plan

    @property
    def _word(self) -> int:
        return self.plan.network.word

    @cached_property
    def terms(self) -> list[dict[str, int]]:
        """The word that each term reads. It is above the frame, so zero, until `from_step`."""
        numbers = range(1, len(self.plan.lags))
        return [term for number in numbers for term in self._terms_of(number)]

    def _terms_of(self, number: int) -> list[dict[str, int]]:
        plan, layer = self.plan, self.plan.network.layers[number - 1]
        group = []
        for source, row, column in layer.offsets():
            level, lag = plan.network.levels[source], plan.lags[number]
            first = plan.slots(level, source) + plan.age(number, source, row, lag)
            place = {
                "level": level,
                "column": column,
                "from_step": (lag - (row << level)) * (row < 0),
            }
            slots = (first + at * (plan.rows_kept[source] or 1) for at in range(plan.words(source)))
            group += [place | {"slot": slot, "ends_group": 0} for slot in slots]
        group += group[:1] * (FEWEST_TERMS - len(group))  # their weights are zero
        return [*group[:-1], group[-1] | {"ends_group": 1}] * self._groups(layer)

    @cached_property
    def first_terms(self) -> list[int]:
        """The index of each layer's first term, and then the number of all terms."""
        return [0, *accumulate(map(self.plan.terms, self.plan.network.layers))]

    @cached_property
    def first_groups(self) -> list[int]:
        return [0, *accumulate(map(self._groups, self.plan.network.layers))]

    def _groups(self, layer: Layer) -> int:
        return self.plan.terms(layer) // self.plan.terms_per_group(layer)

    @cached_property
    def weights(self) -> np.ndarray:
        """Indexed by clock, by the group's channel, and by input within the half word."""
        lanes, half, rows = self.plan.group, self._word // CLOCKS_PER_TERM, []
        for layer in self.plan.network.layers:
            shape = self._groups(layer) * lanes, self.plan.terms_per_group(layer) * self._word
            matrix = self._in_whole_words(layer)
            whole = np.pad(matrix, [(0, n) for n in np.subtract(shape, matrix.shape)])
            by_clock = whole.reshape(self._groups(layer), lanes, -1, half).swapaxes(1, 2)
            rows.append(by_clock.reshape(-1, lanes, half))
        return np.concatenate(rows).astype(np.int64)

    def _in_whole_words(self, layer: Layer) -> np.ndarray:
        """The first layer reads the features, which may be less than a word."""
        if layer.taps[0].source:
            return layer.matrix
        by_tap = layer.matrix.reshape(layer.channels, -1, FEATURES)
        spare = -FEATURES % self._word
        return np.pad(by_tap, [(0, 0), (0, 0), (0, spare)]).reshape(layer.channels, -1)

    @cached_property
    def biases(self) -> np.ndarray:
        """Indexed by the clock in which a sum drains, and by channel within that clock."""
        lanes = self.plan.group
        rows = [
            np.pad(each.biases, (0, -each.channels % lanes)) for each in self.plan.network.layers
        ]
        return np.concatenate(rows).reshape(-1, lanes // DRAIN_CLOCKS)

    @cached_property
    def sum_range(self) -> range:
        """The range of every channel's sum, over all possible activations."""
        network = self.plan.network
        most = (1 << network.activation_bits) - 1
        weights = [layer.matrix.astype(np.int64) for layer in network.layers]
        lo = min(int(each.clip(None, 0).sum(1).min()) for each in weights)
        hi = max(int(each.clip(0, None).sum(1).max()) for each in weights)
        return range(min(-1, lo * most), hi * most + 1)
