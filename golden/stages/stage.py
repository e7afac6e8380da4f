"""What every stage has in common."""

import re
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, ClassVar, Self

import numpy as np

from ...support.errors import InputError

# A frame by field: r, g, b, y, cb, cr, score, skin, and whatever stages add. All are uint8.
Planes = dict[str, Any]


class Phase(IntEnum):
    """Stages run in this order. The classifier follows BALANCE."""

    BALANCE = 0
    SCORE = 1
    THRESHOLD = 2
    MASK = 3
    REGIONS = 4
    TRACK = 5
    PICTURE = 6


@dataclass(frozen=True)
class Stage:
    """One step on whole frames. Its dataclass fields are the arguments of `name:ARG:ARG`.

    It uses the fields `reads`, and gives those of `writes`, with their bits. Each result depends
    on pixels at most `radius` away. With `remembers` it also depends on earlier frames, and with
    `needs_a_frame_first` a still picture goes through again. With `follows_threshold`, its fields
    come from the pipeline's threshold, which a tunable circuit gives it at run time. One that
    `hides` skin for privacy has the whole picture hidden while there is no valid mask. One that
    is `software_only` goes over a whole frame many times, so it has no circuit.
    """

    name: ClassVar[str]
    phase: ClassVar[Phase]
    reads: ClassVar[tuple[str, ...]] = ()
    writes: ClassVar[dict[str, int]] = {}
    remembers: ClassVar[bool] = False
    needs_a_frame_first: ClassVar[bool] = False
    follows_threshold: ClassVar[bool] = False
    hides: ClassVar[bool] = False
    software_only: ClassVar[bool] = False

    @property
    def radius(self) -> int:
        return 0

    @property
    def arguments(self) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self)]

    @property
    def without_threshold(self) -> str:
        """What stays fixed in a tunable circuit, of a stage that `follows_threshold`."""
        return self.name

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        """The simple stages that this one stands for, in a pipeline with that threshold."""
        return (self,)

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        """The fields that it writes. `memory` is its own, and starts empty with each video."""
        raise NotImplementedError

    @classmethod
    def parse(cls, arguments: list[str]) -> Self:
        names = [each.name for each in fields(cls)]
        if len(arguments) > len(names) or not all(re.fullmatch("[0-9]{1,9}", a) for a in arguments):
            form = cls.name + "".join(f":{name.upper()}" for name in names)
            raise InputError(f"write the stage as {form}{', with whole numbers' * bool(names)}")
        return cls(*map(int, arguments))

    def __str__(self) -> str:
        return ":".join(map(str, [self.name, *self.arguments]))

    def _check_ranges(self, **ranges: tuple[int, int]) -> None:
        for name, (least, most) in ranges.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{self.name}'s {name.upper()} is {least} to {most}, not {value}")


@dataclass(frozen=True)
class Threshold(Stage):
    name, phase, reads, writes = "threshold", Phase.THRESHOLD, ("score",), {"skin": 1}
    follows_threshold = True
    level: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        return {"skin": (planes["score"] >= self.level).view(np.uint8)}
