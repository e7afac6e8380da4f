"""Training points for the methods that learn from examples and measure distances."""

from collections.abc import Callable

import numpy as np

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from ..spaces import unwrapped
from .common import prior_odds, sample_size, with_background
from .moments import BLUR, moments

_BLOCK = 1 << 12  # colours at a time, because each becomes hundreds of activations


class Sample:
    """At `most` that many `points` of each class, whitened so that all channels count alike."""

    def __init__(self, counts: ColourCounts, settings: Settings, most: int) -> None:
        self.random = np.random.default_rng(settings.seed)
        self._space, self._odds = settings.space or "ycbcr", prior_odds(counts)
        padded, size = with_background(counts, self.random), sample_size(counts, most)
        colours = np.concatenate(
            [padded.draw(size, self.random, skin=each) for each in (True, False)]
        )
        self._mean, covariance = moments(unwrapped(colours, self._space), np.ones(2 * size), BLUR)
        self._whitening = np.linalg.cholesky(np.linalg.inv(covariance))
        self.points = self._whitened(colours)
        self.is_skin = np.arange(2 * size) < size

    def function(self, score: Callable[[np.ndarray], np.ndarray]) -> ColourFunction:
        """Wraps a function of whitened points as a function of RGB colours."""

        def of_colours(rgb: np.ndarray) -> np.ndarray:
            points, scores = self._whitened(rgb), np.empty(len(rgb))
            for start in range(0, len(rgb), _BLOCK):
                scores[start : start + _BLOCK] = score(points[start : start + _BLOCK])
            return scores

        return of_colours

    def posterior(self, probability: Callable[[np.ndarray], np.ndarray]) -> ColourFunction:
        """Corrects a probability learnt on this balanced sample for the data's class priors."""

        def corrected(points: np.ndarray) -> np.ndarray:
            even = probability(points)
            return even * self._odds / (even * self._odds + (1 - even))

        return self.function(corrected)

    def _whitened(self, rgb: np.ndarray) -> np.ndarray:
        return (unwrapped(rgb, self._space) - self._mean) @ self._whitening
