"""The published stages: their settings, chosen on a training set, and their scores.

python bench/published.py settings TRAIN [STAGE...]
python bench/published.py scores VALIDATION TEST
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from tables import table

import skingate
from skingate.golden import Pipeline, Run
from skingate.golden.pixels import Pixels
from skingate.golden.stages import STAGES, Planes, face_adapt, heads, maxent
from skingate.golden.stages.face_adapt import find_faces
from skingate.learn.datasets import open_dataset

BAYES = skingate.load_model("bayes")
EVERY = 8  # of the training photos
# The values that are tried, one setting at a time, until none improves.
CHOICES: dict[str, dict[str, Sequence[int]]] = {
    "propagate": {"seed": range(144, 241, 16), "floor": (48, 80, 112), "reach": (200, 400, 800)},
    "maxent": {"even": range(220, 246, 5), "steps": (4, 8, 16, 32)},
    "face-adapt": {"weight": range(20, 71, 10), "blur": (1, 2, 3), "full": (5, 10, 20, 40)},
    "pcnn": {"threshold": range(128, 225, 16), "steps": (4, 8, 16), "beta": (1, 2, 4, 8)},
    "heads": {"match": range(66, 87, 3)},
}
PCNN_THRESHOLD = 192  # what `settings` gives


class Photo:
    """What no setting changes is worked out once."""

    def __init__(self, rgb: np.ndarray, truth: np.ndarray) -> None:
        self.planes, self.truth = Run(BAYES).still(rgb), truth
        self.faces = cache(lambda: find_faces(self.planes["y"]))

    def through(self, pipeline: Pipeline) -> Planes:
        planes = Pixels(self.planes, BAYES.engine.standard)
        for part in pipeline.parts:
            planes.update(part.apply(planes, {}))
        return planes

    def skin_counts(self, pipeline: Pipeline) -> tuple[int, int]:
        """Twice the hits, and all that is found or true. Of `heads`, only their skin counts."""
        planes = self.through(pipeline)
        mask = planes["skin"].view(bool)
        if pipeline.finds_regions:
            mask = np.zeros_like(mask)
            for x0, y0, x1, y1, *_ in planes["regions"]:
                mask[y0 : y1 + 1, x0 : x1 + 1] = planes["skin"][y0 : y1 + 1, x0 : x1 + 1]
        return 2 * (mask & self.truth).sum(), mask.sum() + self.truth.sum()

    def face_counts(self, pipeline: Pipeline) -> tuple[int, int]:
        """Likewise for faces, with the LBP detector's as the truth."""
        found, faces = self.through(pipeline)["regions"], self.faces()
        hits = sum(any(_is_face(head, *face) for head in found) for face in faces)
        return 2 * hits, len(found) + len(faces)


def _is_face(head: Any, left: int, top: int, side: int) -> bool:
    x, y = left + side / 2, top + side / 2
    is_inside = head.x0 <= x <= head.x1 and head.y0 <= y <= head.y1
    return is_inside and side / 2 <= head.x1 - head.x0 <= 2 * side


def _photos(folder: str, every: int = 1) -> list[Photo]:
    loaded = (each.load() for each in open_dataset(folder)[::every])
    return [Photo(each.rgb, each.skin) for each in loaded]


def _pipeline(name: str, threshold: int = BAYES.threshold, **arguments: int) -> Pipeline:
    return replace(BAYES, threshold=threshold, stages=(STAGES[name](**arguments),))


def _f1(photos: list[Photo], counts: Callable, pipeline: Pipeline) -> tuple[float, float]:
    """Pooled, and the mean."""
    hits, total = np.array([counts(each, pipeline) for each in photos]).T
    return hits.sum() / total.sum(), np.mean(np.where(total, hits / total.clip(1), 1))


def settings(train: str, *names: str) -> None:
    photos = _photos(train, EVERY)
    print("maxent's PAIRS:", _pair_shares(photos).round(4).tolist())
    print("maxent's SKIN:", np.concat([each.truth.ravel() for each in photos]).mean().round(2))
    print("The heads' _HALVES:", _head_shapes(photos), flush=True)
    # The detector is slow, and no setting changes what it finds.
    by_luma = {id(each.planes["y"]): each for each in photos}
    face_adapt.find_faces = lambda luma: by_luma[id(luma)].faces()
    for name in names or CHOICES:
        counts = Photo.face_counts if name == "heads" else Photo.skin_counts
        f1 = cache(partial(_f1, photos, counts))
        best: dict[str, int] = {}
        before = None
        while best != before:
            before = best
            for setting, values in CHOICES[name].items():
                tried = [best | {setting: each} for each in values]
                best = max(tried, key=lambda each: f1(_pipeline(name, **each))[0])
        print(name, best, f"F1 {f1(_pipeline(name, **best))[0]:.3f}", flush=True)


def _pair_shares(photos: list[Photo]) -> np.ndarray:
    counts = np.zeros(maxent.PAIRS.size)
    for photo in photos:
        for axis in (0, 1):
            skins = sum(photo.truth[each].astype(int) for each in maxent.ends(axis))
            cells = 3 * maxent.contrast(photo.planes, axis) + skins
            counts += np.bincount(cells.ravel(), minlength=len(counts))
    pairs = counts.reshape(-1, 3)
    return pairs / pairs.sum(axis=1, keepdims=True)


def _head_shapes(photos: list[Photo]) -> list[tuple[str, ...]]:
    """The k-means centres of the heads that the LBP detector finds, where the mask has skin."""
    columns, rows, halves = heads.COLUMNS, heads.ROWS, []
    for photo in photos:
        for left, top, side in photo.faces():
            x, y, cell = left + side // 2, top + side // 2, side // 7  # a face is 7 cells wide
            head = heads.memberships(photo.planes)[y - 7 * cell :, x - 5 * cell :]
            head = head[: rows * cell, : columns * cell]
            if head.size == 2 * rows * columns * cell**2 and photo.truth[y, x - cell]:
                cells = heads.shares(head, columns, rows)
                halves.append((cells + cells[:, ::-1])[:, : columns // 2].transpose(2, 0, 1) / 2)
    centres = KMeans(3, random_state=0).fit(np.reshape(halves, (len(halves), -1))).cluster_centers_
    ninths = np.rint(9 * centres).astype(int).astype(str).reshape(len(centres), 2, rows, -1)
    return [tuple(" ".join(map("".join, plane)) for plane in each) for each in ninths]


def scores(validation: str, test: str) -> None:
    sets, rows = [_photos(validation), _photos(test)], []
    chosen = [_pipeline(name, PCNN_THRESHOLD if name == "pcnn" else 128) for name in CHOICES]
    for pipeline in (BAYES, *chosen):
        started = perf_counter()
        found = ["{:.3f} / {:.3f}".format(*_f1(each, Photo.skin_counts, pipeline)) for each in sets]
        each_photo = 1000 * (perf_counter() - started) / sum(map(len, sets))
        rows.append((" ".join(map(str, pipeline.stages)), *found, f"{each_photo:.0f}"))
    print(table(("Stage", "Validation", "Test", "ms a photo"), rows))
    agreement = [f"{_f1(each, Photo.face_counts, chosen[-1])[0]:.2f}" for each in sets]
    print("F1 of `heads` against the LBP detector's faces:", *agreement)


if __name__ == "__main__":
    kind, *arguments = sys.argv[1:]
    {"settings": settings, "scores": scores}[kind](*arguments)  # type: ignore[operator]
