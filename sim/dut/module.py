"""What a simulator makes of a user's sources."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...support.errors import InputError
from ..simulator import Columns
from .sources import Sources

if TYPE_CHECKING:
    from .harness import Harness

Running = AbstractContextManager[Callable[[Columns, Columns], Columns]]  # gives `Simulator.run`

_UNKNOWN_MODULE = r"unknown module '(\S+)'|Unknown module type: (\S+)|Module `\\(\S+)' referenced"


class Unreadable(InputError):
    """This simulator cannot read the sources, though another may."""


@dataclass(frozen=True)
class Port:
    """`indices` are those of its bits as it was declared, from the lowest bit up."""

    name: str
    direction: str
    indices: range

    @property
    def width(self) -> int:
        return len(self.indices)


class Module(ABC):
    """`clock` names the port that clocks it, where the simulator can tell."""

    simulator: str
    batch: int  # clocks for one run
    ports: list[Port]
    clock: str | None = None

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    @abstractmethod
    def start(self, harness: Harness) -> Running:
        """The module as it powers up."""


def refuse_unknown_modules(log: str) -> None:
    if names := ["".join(each) for each in re.findall(_UNKNOWN_MODULE, log)]:
        raise no_model(names)


def no_model(names: list[str]) -> InputError:
    return InputError(
        f"there is no model of {', '.join(dict.fromkeys(names))}: give its source, or the vendor's "
        "simulation model of it, as another --dut"
    )
