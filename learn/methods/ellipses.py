"""Ellipses in OpenCV's Cb/Cr plane."""

import math

import numpy as np
from scipy.optimize import minimize

from ...golden import Ellipse
from ..counts import ColourCounts
from ..method import Settings
from .grid import Grid
from .moments import distances, moments

MIN_AXIS, MAX_AXIS = 2.05, 250
_RARE = 0.05  # the share of the skin that Lee and Yoo's method drops
_SOFTNESS = (0.3, 0.1, 0.02)  # of the edge, as a share of the radius, in each round of the search
_STEPS = np.diag([4, 4, 0.3, 0.3, 0.3])  # centre, logarithms of the half-axes, angle


def ellipse(counts: ColourCounts, settings: Settings) -> Ellipse:
    """Nelder-Mead on F1. The boundary is soft at first and sharpens, to keep F1 smooth."""
    plane = _chroma(counts)
    posterior = plane.skin / (plane.skin + plane.other)
    ideal = posterior >= plane.best_cut(posterior)[0]
    shapes = [
        _shape(*_cut(plane, *_gaussian(plane, each))) for each in (plane.skin, ideal * plane.skin)
    ]
    for shape in shapes[:]:
        for softness in _SOFTNESS:
            options = {"initial_simplex": [shape, *(shape + _STEPS)], "xatol": 0.01, "fatol": 1e-5}
            shape = minimize(_loss, shape, (plane, softness), "Nelder-Mead", options=options).x
            shapes.append(shape)
    found = (_ellipse(shape) for shape in shapes)
    return max(found, key=lambda each: plane.f1(each.plane[*plane.colours.T] >= 128))


def lee_yoo(counts: ColourCounts, settings: Settings) -> Ellipse:
    """The centre is that of the distinct common chromas, so that no skin tone dominates."""
    plane = _chroma(counts)
    ranked = np.sort(plane.skin)
    floor = ranked[np.searchsorted(ranked.cumsum(), _RARE * ranked.sum())]
    common = plane.skin >= floor
    _, matrix = _gaussian(plane, common * plane.skin)
    return _ellipse(_shape(*_cut(plane, plane.colours[common].mean(axis=0), matrix)))


def gaussian_ellipse(counts: ColourCounts) -> Ellipse:
    plane = _chroma(counts)
    return _ellipse(_shape(*_cut(plane, *_gaussian(plane, plane.skin))))


def _chroma(counts: ColourCounts) -> ColourCounts:
    """The same counts, with (Cb, Cr) for colours."""
    skin, other = Grid("cbcr", 256).histograms(counts)
    seen = skin + other > 0
    return ColourCounts(np.argwhere(seen), skin[seen], other[seen])


def _gaussian(plane: ColourCounts, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, covariance = moments(plane.colours, weights, blur=0.5)
    return mean, np.linalg.inv(covariance)


def _cut(
    plane: ColourCounts, centre: np.ndarray, matrix: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scales the matrix to the limit with the best F1."""
    found = distances(plane.colours, centre, matrix)
    last = -plane.best_cut(-found)[0]
    # Put the limit halfway to the next chroma, with a cap, so that rounding keeps the last inside.
    following = found.min(where=found > last, initial=1.5 * last + 1)
    return centre, matrix / ((last + following) / 2)


def _shape(centre: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The five parameters that the search optimises."""
    values, vectors = np.linalg.eigh(matrix)
    axes = np.clip(values**-0.5, MIN_AXIS, MAX_AXIS)
    return np.array([*centre, *np.log(axes), math.atan2(vectors[1, 0], vectors[0, 0])])


def _bounded(shape: np.ndarray) -> tuple[list[float], list[float], float]:
    axes = np.exp(shape[2:4].clip(math.log(MIN_AXIS), math.log(MAX_AXIS)))
    return shape[:2].clip(0, 255).tolist(), axes.tolist(), shape[4] % math.pi


def _ellipse(shape: np.ndarray) -> Ellipse:
    return Ellipse.from_axes(*_bounded(shape))


def _loss(shape: np.ndarray, plane: ColourCounts, softness: float) -> float:
    centre, axes, angle = _bounded(shape)
    cos, sin = math.cos(angle), math.sin(angle)
    u, v = (plane.colours[:, at] - centre[at] for at in range(2))
    radius = np.sqrt(((u * cos + v * sin) / axes[0]) ** 2 + ((v * cos - u * sin) / axes[1]) ** 2)
    inside = (0.5 + (1 - radius) / (2 * softness)).clip(0, 1)
    found, false = (np.einsum("i,i", inside, each) for each in (plane.skin, plane.other))
    return -2 * found / (found + false + plane.skin.sum())
