"""One frame through the circuit and through the software model."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

if TYPE_CHECKING:
    from ..sim import Bench


class Totals(Protocol):
    """What a batch came to. A real board has no `cycles` or `sim_seconds`."""

    @property
    def pixels(self) -> int: ...
    @property
    def mismatches(self) -> int: ...
    @property
    def first_mismatch(self) -> object: ...
    @property
    def cycles(self) -> int | None: ...
    @property
    def sim_seconds(self) -> float | None: ...


class Summed:
    """The totals of circuits that shared a batch."""

    def __init__(self, benches: Sequence["Bench"], first_mismatch: str | None) -> None:
        results = [bench.result for bench in benches]
        self.pixels = sum(each.pixels for each in results)
        self.mismatches = sum(each.mismatches for each in results)
        self.cycles = sum(each.cycles for each in results)
        self.sim_seconds = sum(each.sim_seconds for each in results)
        self.first_mismatch = first_mismatch


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each side's output: a mask of bool, a score of uint8, or a converter's three channels."""

    hardware: np.ndarray = field(repr=False)
    software: np.ndarray = field(repr=False)
    difference: np.ndarray = field(repr=False)  # height x width of bool
    mismatches: int  # counts wrong marks and timing as well, which `difference` cannot show
    cycles: int  # 0 on a real board
    first_mismatch: str | None  # the bench's first, which may lie in an earlier picture
    # Golden's, of whole frames; but the picture is the circuit's, if it gives one.
    planes: dict[str, Any] | None = field(default=None, repr=False)

    @property
    def equal(self) -> bool:
        return self.mismatches == 0

    @property
    def is_mask(self) -> bool:
        return self.hardware.dtype == bool

    @property
    def skin_share(self) -> float | None:
        return np.count_nonzero(self.hardware) / self.hardware.size if self.is_mask else None


def first_difference(rgb: np.ndarray, hardware: np.ndarray, software: np.ndarray) -> str | None:
    """The first pixel at which a board's mask or score is wrong."""
    if not (difference := hardware != software).any():
        return None
    y, x = divmod(int(difference.argmax()), difference.shape[1])
    return (
        f"pixel ({x}, {y}), RGB {tuple(rgb[y, x].tolist())}: "
        f"expected {int(software[y, x])}, actual {int(hardware[y, x])}"
    )


def compare_frame(bench: "Bench", rgb: np.ndarray) -> Comparison:
    """A picture by itself. It goes through twice if a stage acts on the frame before."""
    _restart(bench)
    return _compare(bench, [rgb] * (1 + bench.pipeline.needs_a_frame_first))


def start_video(bench: "Bench") -> Callable[[np.ndarray], Comparison]:
    """Make the circuit forget earlier frames, and return what compares the next ones."""
    _restart(bench)
    return lambda rgb: _compare(bench, [rgb])


def _restart(bench: "Bench") -> None:
    if bench.pipeline.stages:
        bench.reset()


def _compare(bench: "Bench", frames: list[np.ndarray]) -> Comparison:
    """The last frame's outputs, and the mismatches and cycles of them all."""
    mismatches, cycles = bench.result.mismatches, bench.result.cycles
    hardware = bench.send(*frames)[-1]
    pipeline, golden, result = bench.pipeline, bench.golden[-1], bench.result
    software = {name: golden[name] for name in pipeline.fields(bench.options.output)}
    planes = None if pipeline.is_per_pixel else copy(golden)
    if planes and bench.options.output == "picture":  # so that a saved overlay is the circuit's
        planes.update({name: hardware[name] for name in "rgb"})
    return Comparison(
        _as_array({name: hardware[name] for name in software}),
        _as_array(software),
        np.logical_or.reduce([hardware[name] != software[name] for name in software]),
        result.mismatches - mismatches,
        result.cycles - cycles,
        None if result.first_mismatch is None else str(result.first_mismatch),
        planes,
    )


def _as_array(fields: dict[str, np.ndarray]) -> np.ndarray:
    if "skin" in fields:
        return fields["skin"].astype(bool)
    planes = list(fields.values())
    return planes[0] if len(planes) == 1 else np.dstack(planes)
