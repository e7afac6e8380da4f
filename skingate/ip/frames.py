"""Pictures for the exported testbench, with both skin and other pixels."""

import numpy as np

from ..golden import Pipeline

_CANDIDATES = 1 << 16
_PATCHWORKS = 16
_SHADES = 64
_TAN = np.array([224, 172, 140])


def random_frame(
    pipeline: Pipeline, random: np.random.Generator, width: int, height: int
) -> np.ndarray:
    return (_patchwork if pipeline.is_network else _noise)(pipeline, random, width, height)


def swatches(pipeline: Pipeline, random: np.random.Generator, width: int) -> np.ndarray:
    """Eight lines, each of which may be repeated to fill an area. The first is skin."""
    if pipeline.is_network:
        lines = _grainy(random, _shades(random, _SHADES, 1).repeat(width, 1))
        means = [pipeline.per_pixel.score(np.tile(line, (32, 1, 1))).mean() for line in lines]
        return lines[np.argsort(means, kind="stable")[[-1, 0, -2, 1, -3, 2, -4, 3]]]
    lines = _noise(pipeline.per_pixel, random, width, 8)
    if pipeline.stages:  # which would clean speckles away, or fill the gaps between them
        pairs = _pairs(random)
        scores = pipeline.per_pixel.score(pairs)[:, 0]
        lines[0::4], lines[1::4] = pairs[np.argmax(scores), 0], pairs[np.argmin(scores), 0]
    return lines


def _noise(pipeline: Pipeline, random: np.random.Generator, width: int, height: int) -> np.ndarray:
    """Random colours. Few of those are skin, so over half are drawn again from skin."""
    frame = random.integers(0, 256, (height, width, 3), np.uint8)
    if not pipeline.is_converter:
        pairs = _pairs(random)
        if len(skin := pairs[pipeline.per_pixel.mask(pairs)]):
            chosen = random.random((height, width)) < 0.6
            frame[chosen] = random.choice(skin, np.count_nonzero(chosen))
            if pipeline.stages:  # which would clean speckles away, and leave no skin to check
                surest = skin[pipeline.per_pixel.score(skin[:, None].repeat(2, 1))[:, 0].argmax()]
                frame[: height * 3 // 4, width // 4 : width * 3 // 4] = surest
    return frame


def _patchwork(
    pipeline: Pipeline, random: np.random.Generator, width: int, height: int
) -> np.ndarray:
    """A network sees no skin in noise. So this draws grainy patches, half of them in shades of tan,
    and of several such frames keeps the one whose top lines come nearest to being half skin.
    """

    def draw() -> np.ndarray:
        side = random.integers(8, max(9, width // 2))
        y, x = np.mgrid[:height, :width] // side
        return _grainy(random, _shades(random, int(y.max()) + 1, int(x.max()) + 1)[y, x])

    frames = (draw() for _ in range(_PATCHWORKS))
    return min(frames, key=lambda frame: abs(pipeline.mask(frame)[:2].mean() - 0.5))


def _pairs(random: np.random.Generator) -> np.ndarray:
    """Random colours, each twice in a line, as 4:2:2 needs."""
    return random.integers(0, 256, (_CANDIDATES, 1, 3), np.uint8).repeat(2, axis=1)


def _shades(random: np.random.Generator, height: int, width: int) -> np.ndarray:
    tan = _TAN * random.uniform(0.5, 1.1, (height, width, 1))
    is_tan = random.random((height, width, 1)) < 0.5
    return np.where(is_tan, tan, random.integers(0, 256, (height, width, 3)))


def _grainy(random: np.random.Generator, colours: np.ndarray) -> np.ndarray:
    return (colours + random.normal(0, 2, colours.shape)).clip(0, 255).astype(np.uint8)
