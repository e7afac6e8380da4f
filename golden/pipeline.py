"""A whole detector. The software model and the circuit are both built from this description."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from ..support.errors import InputError
from .colour import SPACES, Converter
from .ellipse import Ellipse
from .fingerprint import fingerprint
from .kmeans import KMeans
from .network import Network
from .pixels import INPUTS, Pixels, encode
from .rule import Rule
from .stages import Phase, Planes, Stage, Threshold
from .stages.effects import Effect, FailSafe, NetworkFailSafe
from .table import Table

Engine = Converter | Rule | Ellipse | Table | Network | KMeans

OUTPUTS = {
    "mask": {"skin": 1},
    "score": {"score": 8},
    "picture": {"r": 8, "g": 8, "b": 8, "skin": 1},
}
MOST_STAGES = 16
NO_CIRCUIT = (
    "{step} goes over a whole frame many times, and a circuit sees each pixel once: "
    "it runs in software only, with detect and eval"
)
_BLOCK = 1 << 15  # pixels at a time, so that temporaries stay in the processor's cache


@dataclass(frozen=True)
class Pipeline:
    """An engine gives each pixel an 8-bit score, and skin is where score >= threshold.

    Pictures are uint8 arrays with R, G and B on the last axis. They are first converted to the
    format `input`, which may lose precision. `stages` work on whole frames, in their order.
    With `previous_frame`, a network scores each pixel with the context of the frame before. A frame
    that follows none of its size scores 0.
    """

    engine: Engine
    threshold: int = 128
    name: str = field(default="", compare=False, repr=False)
    about: str = field(default="", compare=False, repr=False)
    input: str = "rgb888"
    stages: tuple[Stage, ...] = ()
    previous_frame: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.threshold, Integral) or not 0 <= self.threshold <= 255:
            raise InputError(f"the threshold is a whole number from 0 to 255: {self.threshold!r}")
        object.__setattr__(self, "threshold", int(self.threshold))
        if self.input not in INPUTS:
            raise InputError(f"unknown input {self.input!r}: choose from {', '.join(INPUTS)}")
        if self.previous_frame and not self.is_network:
            raise InputError(
                f"--previous-frame is for a network, and {self.name or 'this model'} is none"
            )
        if self.stages and self.is_converter:
            raise InputError("a converter takes no stages")
        if len(self.stages) > MOST_STAGES:
            raise InputError(f"a pipeline may have {MOST_STAGES} stages")
        _check_order(self.stages)

    @cached_property
    def parts(self) -> tuple[Stage, ...]:
        """The stages expanded into primitive ones, with the threshold inserted at its phase."""
        parts = [part for stage in self.stages for part in stage.parts(self.threshold)]
        if self.hides:
            kind = NetworkFailSafe if self.previous_frame else FailSafe
            parts.append(kind(self._frames_before(Phase.MASK)))
        return tuple(sorted([*parts, Threshold(self.threshold)], key=lambda part: part.phase))

    def has(self, *names: str) -> bool:
        """Whether it has any of these stages."""
        return any(stage.name in names for stage in self.stages)

    @property
    def finds_regions(self) -> bool:
        return any(stage.phase is Phase.REGIONS for stage in self.stages)

    @property
    def draws(self) -> bool:
        return any(stage.phase is Phase.PICTURE for stage in self.stages)

    @property
    def has_effect(self) -> bool:
        return any(isinstance(stage, Effect) for stage in self.stages)

    @property
    def hides(self) -> bool:
        return any(stage.hides for stage in self.stages)

    @property
    def radius(self) -> int:
        """How far from a pixel its stages look."""
        return sum(part.radius for part in self.parts)

    @property
    def per_pixel(self) -> Pipeline:
        return replace(self, stages=())

    @property
    def is_converter(self) -> bool:
        return isinstance(self.engine, Converter)

    @property
    def needs_whole_frame(self) -> bool:
        return isinstance(self.engine, KMeans)

    @property
    def passes(self) -> int:
        """How often a still picture goes through, for the last time to have the frames before."""
        return 1 + self._frames_before(Phase.PICTURE)

    def _frames_before(self, phase: Phase) -> int:
        """How many pass until `phase` is right. Each phase waits for the one before to be right."""
        waiting = {stage.phase for stage in self.stages if stage.needs_a_frame_first}
        return self.previous_frame + sum(each <= phase for each in waiting)

    @property
    def remembers(self) -> bool:
        """Whether a frame's results depend on the frames before it."""
        return self.previous_frame or any(each.remembers for each in (*self.stages, *self.parts))

    @property
    def is_network(self) -> bool:
        return isinstance(self.engine, Network)

    @property
    def is_per_pixel(self) -> bool:
        """Whether a pixel's result depends on its colour alone. If not, circuits need a size."""
        return not (self.stages or self.is_network or self.needs_whole_frame)

    @property
    def software_only(self) -> str:
        """The name of its first step that has no circuit, if there is one."""
        stages = (stage.name for stage in self.stages if stage.software_only)
        return "k-means" if self.needs_whole_frame else next(stages, "")

    def require_circuit(self) -> None:
        if self.software_only:
            raise InputError(NO_CIRCUIT.format(step=self.software_only))

    @property
    def fingerprint(self) -> str:
        """A hash of what the pipeline computes. `name` and `about` are not part of it."""
        return fingerprint(self)

    def with_standard(self, standard: str) -> Pipeline:
        return replace(self, engine=replace(self.engine, standard=standard))

    def fields(self, output: str = "mask") -> dict[str, int]:
        """The name and bit width of each output field of a pixel."""
        if output not in OUTPUTS:
            raise InputError(f"unknown output {output!r}: choose from {', '.join(OUTPUTS)}")
        if not isinstance(self.engine, Converter):
            return OUTPUTS[output]
        if output != "mask":
            raise InputError(f"a converter gives its three channels, and has no {output} output")
        return dict.fromkeys(SPACES[self.engine.space], 8)

    def encode(self, rgb: np.ndarray) -> dict[str, np.ndarray]:
        """A picture as the circuit's input fields."""
        return encode(rgb, self.input, self.engine.standard)

    def predict(self, rgb: np.ndarray, output: str = "mask") -> dict[str, np.ndarray]:
        """Each field of `output`, as a uint8 array with the picture's height and width."""
        if not self.is_per_pixel:
            planes = Run(self).still(rgb)
            return {name: planes[name] for name in self.fields(output)}
        self.encode(rgb[:0] if rgb.ndim > 2 else rgb)  # refuses a width that the input cannot have
        pixels = rgb.reshape(-1, 3)
        found = {name: np.empty(len(pixels), np.uint8) for name in self.fields(output)}
        for start in range(0, len(pixels), _BLOCK):
            values = self._pixels(pixels[start : start + _BLOCK])
            for name, plane in found.items():
                plane[start : start + _BLOCK] = values[name]
        return {name: plane.reshape(rgb.shape[:-1]) for name, plane in found.items()}

    def score(self, rgb: np.ndarray) -> np.ndarray:
        return self.predict(rgb, "score")["score"]

    def mask(self, rgb: np.ndarray) -> np.ndarray:
        if self.is_converter:
            raise InputError("a converter finds no skin: choose a classifier")
        return self.predict(rgb)["skin"].view(bool)

    def _pixels(self, rgb: np.ndarray) -> Pixels:
        pixels = Pixels.decode(self.encode(rgb), self.input, self.engine.standard)
        if not isinstance(self.engine, Converter):
            pixels["score"] = self.engine.score(pixels)
            pixels["skin"] = pixels["score"] >= self.threshold
        return pixels


def _check_order(stages: tuple[Stage, ...]) -> None:
    for before, after in pairwise(stages):
        if after.phase < before.phase:
            order = ", ".join(phase.name.lower() for phase in Phase)
            raise InputError(f"{after} must come before {before}: the order is {order}")
    names = [stage.name for stage in stages]
    finders = sum(stage.phase is Phase.REGIONS for stage in stages)
    if finders > 1:
        raise InputError(
            "a pipeline may have one of bbox, regions and heads; "
            "for both shapes, write regions:face:hand"
        )
    if names.count("track") > 1 or names.count("overlay") > 1:
        raise InputError("a pipeline may have one track and one overlay")
    if "track" in names and "regions" not in names:
        raise InputError("track follows regions, so it needs the stage regions before it")
    if "overlay" in names and not finders:
        raise InputError("overlay draws boxes, so it needs bbox, regions or heads before it")


class Run:
    """Processes the frames of one video in order, and keeps the state between them."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._memories: list[dict[str, Any]] = [{} for _ in pipeline.parts]
        self._contexts: dict[tuple[int, ...], np.ndarray] = {}  # the last frame's, by its shape

    def step(self, rgb: np.ndarray) -> Planes:
        """Every field of the next frame, and whatever else its stages report."""
        pipeline, standard = self.pipeline, self.pipeline.engine.standard
        planes = Pixels.decode(pipeline.encode(rgb), pipeline.input, standard)
        for part, memory in zip(pipeline.parts, self._memories, strict=True):
            if part.phase is Phase.BALANCE:
                planes = Pixels(part.apply(planes, memory), standard)
                continue
            if "score" not in planes:
                planes["score"] = self._score(planes)
            planes.update(self._apply(part, planes, memory))
        return planes

    def still(self, rgb: np.ndarray) -> Planes:
        """Processes a still picture, again if the pipeline uses the previous frame."""
        for _ in range(self.pipeline.passes - 1):
            self.step(rgb)
        return self.step(rgb)

    def _apply(self, part: Stage, planes: Pixels, memory: dict[str, Any]) -> Planes:
        return part.apply(planes, memory)

    def _score(self, planes: Pixels) -> np.ndarray:
        engine = self.pipeline.engine
        assert not isinstance(engine, Converter)
        if isinstance(engine, Network) and self.pipeline.previous_frame:
            before = self._contexts.get(planes.shape)
            self._contexts = {planes.shape: engine.context(planes)}
            score = (
                np.zeros(planes.shape, np.uint8)
                if before is None
                else engine.score_from(before, planes)
            )
            planes["has_context"] = np.array(before is not None)
            return score
        if not self.pipeline.per_pixel.is_per_pixel:
            return engine.score(planes)
        score = np.empty(planes.shape, np.uint8)
        rows = max(1, _BLOCK // planes.shape[1])
        for top in range(0, len(score), rows):
            strip = {name: plane[top : top + rows] for name, plane in planes.items()}
            score[top : top + rows] = engine.score(Pixels(strip, engine.standard))
        return score
