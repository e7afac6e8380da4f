"""Turns a graph into Amaranth statements."""

from collections import Counter
from collections.abc import Iterable

from amaranth import Const, Module, Mux, Signal, Value

from .node import Node, Setting


def needed(outputs: Iterable[Node]) -> list[Node]:
    """The nodes that `outputs` depend on, without constants, in topological order."""
    found, waiting = set(), list(outputs)
    while waiting:
        node = waiting.pop()
        if node not in found and not node.is_constant:
            found.add(node)
            waiting += node.inputs
    return sorted(found, key=lambda node: node.serial)


class Schedule:
    """Emits the nodes that `outputs` depend on into `m`, with delays that align their inputs.

    The pipeline takes new inputs every clock. Its registers have no enable and no reset.
    """

    def __init__(self, m: Module, outputs: Iterable[Node]) -> None:
        self._m = m
        self._taps: dict[Node, list[Signal]] = {}
        self._copies: dict[tuple[Node, int], Signal] = {}
        self._static: set[Node] = set()  # settings, and combinational functions of them
        self._names: Counter[str] = Counter()
        for node in needed(outputs):
            wires_settings = (
                node.inputs and not node.clocks and self._static.issuperset(node.inputs)
            )
            if isinstance(node, Setting) or wires_settings:
                self._static.add(node)
            else:
                self._taps[node] = [self._emit(node, node.time)]

    def at(self, node: Node, time: int) -> Value:
        """The node's value, delayed to `time` clocks after the graph's inputs."""
        if node.is_constant:
            return Const(node.lo, node.shape)
        if node in self._static:
            if (node, time) not in self._copies:
                self._copies[node, time] = self._emit(node, time)
            return self._copies[node, time]
        taps = self._taps[node]
        while len(taps) <= time - node.time:
            tap = Signal.like(taps[0], name_suffix=f"_d{len(taps)}")
            self._m.d.sync += tap.eq(taps[-1])
            taps.append(tap)
        return taps[time - node.time]

    def _emit(self, node: Node, time: int) -> Signal:
        m = self._m
        self._names[node.name] += 1
        name = f"{node.name}{self._names[node.name]}"
        # A bit that starts as what it always is needs no register.
        signal = Signal(node.shape, name=name, init=node.ones, reset_less=True)
        if isinstance(node, Setting):
            m.d.sync += signal.eq(Mux(node.logic(time), node.meaning, signal))
        else:
            inputs = [self.at(each, time - node.clocks) for each in node.inputs]
            m.d["sync" if node.clocks else "comb"] += signal.eq(node.build(m, *inputs))
        return signal
