"""Names for a netlist's bits, and the text that refers to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from .operators import Bits, InvertedName, Name


@dataclass(eq=False)
class Net:
    """A port, register or wire. `formula` gives a wire's value at a width."""

    name: str
    width: int
    formula: Callable[[int], str] | None = None
    narrowable: bool = False
    inline: bool = False
    reads: list[range] = field(default_factory=list)


class Nets:
    """Maps each bit to the net that drives it. `reached` lists nets as they are first read."""

    def __init__(self) -> None:
        self.drivers: dict[int | str, tuple[Net, int]] = {}
        self.reached: list[Net] = []

    def add(self, net: Net, bits: Bits) -> Net:
        self.drivers |= {bit: (net, at) for at, bit in enumerate(bits[: net.width])}
        return net

    def forget_reads(self) -> None:
        for net in self.reached:
            net.reads.clear()
        self.reached.clear()

    def value(self, bits: Bits, nested: bool = False) -> str:
        """An unsigned expression exactly as wide as `bits`. If `nested`, it binds as one term."""
        runs = list(self._runs(bits or ["0"]))
        parts = []
        for (net, span), same in groupby(runs):
            text = literal(span) if isinstance(span, str) else self._read(net, span)
            times = len(list(same))
            parts.append(text if times == 1 else f"{{{times}{{{text}}}}}")
        if len(parts) > 1:
            return f"{{{', '.join(reversed(parts))}}}"
        net = runs[0][0]
        loose = nested and net and net.inline and not isinstance(parts[0], Name | InvertedName)
        return f"({parts[0]})" if loose else parts[0]

    def operand(self, bits: Bits) -> str:
        return self.value(bits, nested=True)

    def are_whole(self, bits: Bits) -> bool:
        """Whether `bits` are only constants and whole named nets."""
        runs = self._runs(bits)
        return all(not net.inline and len(span) == net.width for net, span in runs if net)

    def _runs(self, bits: Bits) -> Iterator[tuple[Net | None, range | str]]:
        """Stretches of one net's bits in order, and stretches of constant digits."""

        def stretch(numbered: tuple[int, int | str]) -> tuple[Net, int] | None:
            driver = self.drivers.get(numbered[1])
            return driver and (driver[0], driver[1] - numbered[0])

        for key, group in groupby(enumerate(bits), stretch):
            places, members = zip(*group, strict=True)
            if key:
                yield key[0], range(places[0] + key[1], places[-1] + key[1] + 1)
            else:
                yield None, "".join("1" if bit == "1" else "0" for bit in reversed(members))

    def _read(self, net: Net | None, span: range) -> str:
        assert net
        if not net.reads:
            self.reached.append(net)
        net.reads.append(span)
        if net.inline and net.formula:
            return net.formula(len(span))
        return Name(net.name + selection(span, net.width))


def selection(span: range, width: int) -> str:
    if len(span) == width:
        return ""
    return f"[{span[0]}]" if len(span) == 1 else f"[{span[-1]}:{span[0]}]"


def literal(digits: str) -> str:
    """Binary digits, the highest first, as a sized number."""
    width, value = len(digits), int(digits.replace("x", "0"), 2)
    if width == 1:
        return f"1'b{value}"
    return f"{width}'d{value}" if width <= 16 else f"{width}'h{value:x}"
