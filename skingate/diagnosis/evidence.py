"""A bounded part of a result, on which faulty models are tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..golden import Pipeline
from ..golden.pixels import Pixels
from ..software.reach import mask_only
from .conversions import Mistake
from .result import Result

_PIXELS = 1 << 16


@dataclass(frozen=True, eq=False)
class Evidence:
    """`actual` is fields x height x width. Each pixel stands for `weight` of the result's."""

    names: list[str]
    rgb: np.ndarray
    actual: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, result: Result) -> Evidence:
        """Where neighbours matter, a band of lines. Otherwise a sample that keeps rare errors."""
        names, counted = result.judged, result.counted
        assert counted is not None
        if not result.pipeline.is_per_pixel:
            band = result.band(2 * _PIXELS)
            weight, radius = counted[band].astype(np.float32), result.radius
            weight[:radius] = weight[len(weight) - radius :] = 0
            return cls(
                names, result.rgb[band], np.stack([result.actual[n][band] for n in names]), weight
            )
        pair = 2 if result.pipeline.input == "ycbcr422" else 1
        worst = np.maximum.reduce([result.errors[name] for name in names]).reshape(-1, pair).max(1)
        usable, random = counted.reshape(-1, pair).all(1), np.random.default_rng(0)
        picks, weights = [], []
        for kind in (worst == 0, (worst > 0) & (worst <= 8), worst > 8):
            places = np.flatnonzero(kind & usable)
            picks.append(random.choice(places, min(len(places), _PIXELS // 2), replace=False))
            weights.append(np.full(len(picks[-1]) * pair, len(places) / max(1, len(picks[-1]))))
        at = np.concatenate(picks)
        actual = np.stack([result.actual[n].reshape(-1, pair)[at].reshape(1, -1) for n in names])
        rgb = result.rgb.reshape(-1, pair, 3)[at].reshape(1, -1, 3)
        return cls(names, rgb, actual, np.concatenate(weights)[None])

    def pixels(self, pipeline: Pipeline, mistakes: Sequence[Mistake]) -> Pixels:
        pixels = Pixels.decode(pipeline.encode(self.rgb), pipeline.input, pipeline.engine.standard)
        for mistake in mistakes:
            pixels = mistake(pixels)
        return pixels

    def predicted(
        self,
        pipeline: Pipeline,
        pixels: Pixels,
        score: Callable[[Pixels], np.ndarray] | None = None,
    ) -> np.ndarray:
        """The fields that `pipeline` gives for these channels. `score` stands in for its engine."""
        if not pipeline.is_converter:
            pixels["score"] = (score or pipeline.engine.score)(pixels)  # type: ignore[union-attr]
            for part in mask_only(pipeline).parts:
                pixels.update(part.apply(pixels, {}))
        return np.stack([pixels[name] for name in self.names])
