"""A compiled design on several clocks, whose edges come at any times."""

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack

import numpy as np

from ..hdl import Design
from .compiled import addresses, load_model
from .compilers import compile_design
from .simulator import Columns, port_type

_CLOCK_BITS = 3  # a byte says which of up to eight clocks rise


class Clocked:
    """`design`, with the input ports `clocks` as its clocks. Only rising edges are simulated.

    The outputs named in `watched` can be answered at once, as a bus needs: see `play`.
    """

    def __init__(self, design: Design, clocks: Sequence[str], watched: Sequence[str] = ()) -> None:
        assert len(clocks) <= 1 << _CLOCK_BITS
        self.design, self._clocks = design, list(clocks)
        self._cleanup = ExitStack()
        self._library, self._model = load_model(compile_design(design, clocks), self._cleanup)
        self._library.play.restype = ctypes.c_size_t
        self._inputs = {name: at for at, name in enumerate(design.inputs)}
        self._watched = {name: list(design.outputs).index(name) for name in watched}
        self._is_watched = bytes(name in watched for name in design.outputs)
        self._seen = (ctypes.c_uint32 * len(design.outputs))(*[~0] * len(design.outputs))

    def close(self) -> None:
        self._cleanup.close()

    def hold(self, name: str, level: int) -> None:
        """Set an input, until it is set or driven again."""
        word = ctypes.c_uint64(int(level))
        self._library.hold(self._model, ctypes.c_size_t(self._inputs[name]), word)

    def play(
        self,
        times: Columns,
        driven: Mapping[str, Columns],
        recorded: Mapping[str, str],
        react: Callable[[int, dict[str, int]], bool] = lambda time, levels: False,
    ) -> tuple[Columns, int | None]:
        """Raise each clock at its `times`, which are whole numbers. Equal times are one instant.

        `driven` has, for a clock, the columns of inputs that take a row before each of its edges.
        `recorded` names a clock for each output that is wanted, as it stands before those edges.
        When a watched output changes, `react` gets the time and all their levels. It may `hold`
        inputs, and ends the play by returning true. Returns the outputs, and that time if it did.
        """
        design = self.design
        instants, edges = self._merged(times)
        columns, input_clocks = {}, {}
        for clock, pins in driven.items():
            for name, column in pins.items():
                columns[name] = np.ascontiguousarray(column, port_type(design.widths[name]))
                input_clocks[name] = clock
                if len(column) != len(times[clock]):
                    raise ValueError(f"{name} needs a row for each edge of {clock}")
        outputs = {
            name: np.empty(len(times[clock]), port_type(design.widths[name]))
            for name, clock in recorded.items()
        }
        ports = (
            addresses(columns, design.inputs),
            self._masks(input_clocks, design.inputs),
            addresses(outputs, design.outputs),
            self._masks(recorded, design.outputs),
            self._is_watched,
            self._seen,
        )
        played, start, seen = 0, edges.ctypes.data, self._seen[:]
        while played < len(edges):
            rest = ctypes.c_size_t(len(edges) - played), ctypes.c_void_p(start + played)
            played += self._library.play(self._model, *rest, *ports)
            before, seen = seen, self._seen[:]
            time = int(instants[played - 1])
            if seen != before and react(time, {k: seen[at] for k, at in self._watched.items()}):
                rows = {clock: each.searchsorted(time, "right") for clock, each in times.items()}
                return {name: each[: rows[recorded[name]]] for name, each in outputs.items()}, time
        return outputs, None

    def _masks(self, clocks: Mapping[str, str], ports: Iterable[str]) -> bytes:
        return bytes(1 << self._clocks.index(clocks[p]) if p in clocks else 0 for p in ports)

    def _merged(self, times: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Each instant, and a bit for every clock that rises at it."""
        tagged = [each << _CLOCK_BITS | self._clocks.index(clock) for clock, each in times.items()]
        keys = np.sort(np.concatenate(tagged), kind="stable")  # which merges sorted runs
        bits = np.uint8(1) << (keys.astype(np.uint8) & (1 << _CLOCK_BITS) - 1)
        keys >>= _CLOCK_BITS
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return keys[starts], np.bitwise_or.reduceat(bits, starts)
