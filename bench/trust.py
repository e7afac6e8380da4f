"""The networks' tables in docs/models.md: other cameras, other light, wide frames and motion.

python bench/trust.py VALIDATION TEST FACES ROOMS CLIP [MODEL...]

FACES and ROOMS are folders of pictures, and CLIP is a data set of a video's frames.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from tables import table

import skingate
from skingate.golden import Pipeline
from skingate.labelled.network_training import NETWORKS
from skingate.learn.datasets import Labelled, open_dataset
from skingate.learn.figures import Confusion
from skingate.support.parallel import parallel_map
from skingate.support.pictures import read_rgb

ASTRONAUT = Path(__file__).parents[1] / "samples/astronaut.jpg"
CHEEKS = slice(108, 132), slice(80, 144)  # of FairFace's aligned faces
SUIT = slice(220, None)
PAN = 8

Masks = tuple[np.ndarray, np.ndarray]  # found, and true
detect = partial(skingate.detect, order="rgb")


def mean_f1(masks_of: Callable[[Labelled], Masks], photos: Iterable[Labelled]) -> float:
    found = parallel_map(lambda photo: Confusion.of(*masks_of(photo)).f1, photos)
    return float(np.mean(list(found)))


def plain(model: Pipeline, photo: Labelled) -> Masks:
    return detect(photo.rgb, model), photo.skin


def dimmed(model: Pipeline, photo: Labelled) -> Masks:
    return detect(photo.rgb // 2, model), photo.skin


def enlarged(width: int, model: Pipeline, photo: Labelled) -> Masks:
    size = width, round(width * photo.skin.shape[0] / photo.skin.shape[1])
    skin = cv2.resize(photo.skin.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return detect(cv2.resize(photo.rgb, size, interpolation=cv2.INTER_CUBIC), model), skin > 0


def after(before: np.ndarray, rgb: np.ndarray, model: Pipeline) -> np.ndarray:
    live = replace(model, previous_frame=True)
    return list(skingate.detect_video([before, rgb], live, order="rgb"))[-1].mask


def panned(model: Pipeline, photo: Labelled) -> Masks:
    return after(photo.rgb[:, :-PAN], photo.rgb[:, PAN:], model), photo.skin[:, PAN:]


def after_cut(before: np.ndarray, model: Pipeline, photo: Labelled) -> Masks:
    other = cv2.resize(before, photo.skin.shape[::-1])
    return after(other, photo.rgb, model), photo.skin


def cheeks(model: Pipeline, faces: str) -> tuple[str, str]:
    """The share found in the lowest group, and its gap to the highest. A group starts each name."""
    groups = defaultdict(list)
    for path in Path(faces).iterdir():
        groups[path.stem.rstrip("0123456789")].append(detect(path, model)[CHEEKS].mean())
    shares = [np.mean(each) for each in groups.values()]
    return f"{min(shares):.3f}", f"{np.ptp(shares):.3f}"


def tables(validation: str, test: str, faces: str, rooms: str, clip: str, *names: str) -> str:
    home, away, frames = (
        [each.load() for each in open_dataset(s)] for s in (validation, test, clip)
    )
    astronaut, elsewhere, changed = read_rgb(ASTRONAUT), [], []
    for name in names or NETWORKS:
        model = skingate.load_model(name)
        f1s = [mean_f1(partial(plain, model), each) for each in (home, away, frames)]
        marked = np.concatenate([detect(each, model).ravel() for each in Path(rooms).iterdir()])
        shares = f"{marked.mean():.2%}", f"{detect(astronaut, model)[SUIT].mean():.1%}"
        scores = (f"{f1:.3f}" for f1 in f1s)
        elsewhere.append((f"`{name}`", *scores, *cheeks(model, faces), *shares))
        ways = [
            partial(dimmed, model),
            partial(plain, replace(model, input="rgb565")),
            *(partial(enlarged, width, model) for width in (1280, 1920)),
            partial(panned, model),
            partial(after_cut, astronaut, model),
        ]
        changed.append((f"`{name}`", *(f"{mean_f1(way, home) - f1s[0]:+.3f}" for way in ways)))
    sets = "Validation", "Test", "Clip", "Cheeks", "Gap", "Rooms", "Suit"
    changes = "Half exposure", "RGB565", "1280 wide", "1920 wide", "Panned", "After a cut"
    return f"{table(('Model', *sets), elsewhere)}\n\n{table(('Model', *changes), changed)}"


if __name__ == "__main__":
    print(tables(*sys.argv[1:]))
