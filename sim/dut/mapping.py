"""Which bits of a user's module play which of our own ports' roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...support.errors import InputError
from .module import Port

SYNCS = ("hsync", "vsync")
MARKS = ("first", "last", "end")  # a frame's first beat, a line's last, and a frame's last


@dataclass(frozen=True)
class Bits:
    """A port, or some bits of it. An `inverted` reset or sync is active low."""

    port: Port
    low: int
    width: int
    inverted: bool = False

    @classmethod
    def of(cls, port: Port) -> Bits:
        return cls(port, 0, port.width)

    @classmethod
    def parse(cls, text: str, ports: Sequence[Port]) -> Bits:
        """`name`, `name[3]` or `name[7:0]`."""
        found = re.fullmatch(
            r"\s*(.*?)\s*(?:\[\s*(\d{1,9})\s*(?::\s*(\d{1,9})\s*)?\])?\s*", text, re.S
        )
        assert found
        name, first, last = found.groups()
        if not (port := next((each for each in ports if each.name == name), None)):
            names = ", ".join(each.name for each in ports)
            raise InputError(f"the module has no port {name}: it has {names}")
        if first is None:
            return cls.of(port)
        try:
            high, low = (port.indices.index(int(each)) for each in (first, last or first))
        except ValueError:
            high, low = 0, 1
        if high < low:
            raise InputError(f"{text} is no slice of {name}[{port.indices[-1]}:{port.indices[0]}]")
        return cls(port, low, high - low + 1)

    @property
    def places(self) -> set[tuple[str, int]]:
        return {(self.port.name, self.low + at) for at in range(self.width)}

    def part(self, low: int, width: int) -> Bits:
        return replace(self, low=self.low + low, width=width)

    def __str__(self) -> str:
        if self.width == self.port.width:
            return self.port.name
        high, low = self.port.indices[self.low + self.width - 1], self.port.indices[self.low]
        return f"{self.port.name}[{high}{f':{low}' * (self.width > 1)}]"


Roles = dict[str, tuple[Bits, ...]]  # a pixel's field has bits for each lane


@dataclass(frozen=True)
class Mapping:
    """`taken` has a pixel's fields, as the module takes them.

    What names cannot settle is left in `doubts`: each has other choices for some roles.
    """

    roles: Roles
    ties: dict[Bits, int]
    taken: tuple[str, ...]
    input: str
    output: str
    unchecked: tuple[str, ...]
    doubts: tuple[tuple[Roles, ...], ...] = ()

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    @property
    def lanes(self) -> int:
        return len(self.roles[f"i_{self.taken[0]}"])

    @property
    def beat_roles(self) -> list[str]:
        """The inputs that move on with the pixels. Marks do so only where they may have to wait."""
        marks = [each for each in MARKS if "i_ready" in self and f"i_{each}" in self]
        return [f"i_{each}" for each in (*self.taken, *marks)]

    @property
    def valids(self) -> list[str]:
        """The outputs that are all high where a pixel leaves."""
        return [role for role in ("o_valid", "o_de") if role in self]

    def port(self, role: str) -> str:
        return ", ".join(map(str, self.roles[role]))

    def described(self) -> dict[str, str]:
        """By role, as `--map` would give it."""
        return {
            role + "_n" * (role == "rst" and bits[0].inverted): self.port(role)
            for role, bits in self.roles.items()
        }
