"""Prints what `adapt` gains in changing light: python bench/light.py DATASET [MODEL...]"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, repeat

import cv2
import numpy as np
from tables import against, table

import skingate
from skingate.golden import Pipeline
from skingate.learn.datasets import Labelled
from skingate.learn.figures import Confusion
from skingate.software.fast import FastRun

Clips = Iterable[list[Labelled]]

PHOTOS, SIDE, FRAMES = 50, 64, 300
RAMPS = {  # the last frame's gains on the stored R, G and B
    "steady": (1, 1, 1),
    "dimmer": (0.25, 0.25, 0.25),
    "brighter": (2, 2, 2),
    "warmer": (1.2, 1, 0.7),
    "cooler": (0.8, 1, 1.2),
}


def photos(folder: str) -> Iterator[Labelled]:
    """Evenly spaced, and shrunk by picking pixels, so that each keeps its colour and its label."""
    dataset = skingate.open_dataset(folder)
    for example in dataset[:: max(1, len(dataset) // PHOTOS)]:
        full = example.load()
        at = np.ix_(*(np.arange(SIDE) * side // SIDE for side in full.skin.shape))
        yield Labelled(full.rgb[at], full.skin[at])


def ramp(photo: Labelled, last: tuple[float, ...]) -> list[Labelled]:
    gains = np.linspace((1, 1, 1), last, FRAMES)
    return [replace(photo, rgb=cv2.transform(photo.rgb, np.diag(gain))) for gain in gains]


def pan(photo: Labelled, to: Labelled) -> list[Labelled]:
    """One photo gives way to another in SIDE frames, under steady light."""
    rgb, skin = np.hstack([photo.rgb, to.rgb]), np.hstack([photo.skin, to.skin])
    return [Labelled(rgb[:, x : x + SIDE], skin[:, x : x + SIDE]) for x in range(SIDE)]


def without_skin(photo: Labelled) -> Labelled:
    return Labelled(photo.rgb[~photo.skin][None], photo.skin[~photo.skin][None])


def pooled(model: Pipeline, clips: Clips) -> np.ndarray:
    """The fixed and the adapting model's counts: two rows, with a Confusion for each frame."""
    adapting, total = skingate.load_model(model, stages=["adapt"]), np.array(Confusion())
    for clip in clips:
        total = total + [
            [Confusion.of(each.skin, run.step(each.rgb)["skin"].view(bool)) for each in clip]
            for run in (FastRun(model), FastRun(adapting))
        ]
    return total


def figures(name: str, small: list[Labelled]) -> str:
    model = skingate.load_model(name)
    clips: dict[str, Clips] = {each: map(ramp, small, repeat(last)) for each, last in RAMPS.items()}
    clips["panning"] = [[frame for a, b in pairwise(small) for frame in pan(a, b)]]
    rows = []
    for light, each in clips.items():
        counts = pooled(model, each)
        fixed, adapted = (sum(row, Confusion()).f1 for row in counts)
        ends = [f"{row[-1].f1:.3f}" for row in counts] if light != "panning" else ["", ""]
        changes = light not in ("steady", "panning")
        gain = against(adapted - fixed, 0.05, "+.3f") if changes else f"{adapted - fixed:+.3f}"
        rows.append((light, f"{fixed:.3f}", f"{adapted:.3f}", gain, *ends))
    empty = pooled(model, ([without_skin(each)] * 1001 for each in small))
    before, after = (row[-1].false_positive_rate for row in empty)
    rise = against(after - before, 0.01, "+.4f", at_most=True)
    headings = ("Light", "Fixed", "`adapt`", "Gain", "Last frame, fixed", "Last frame, `adapt`")
    return f"{table(headings, rows)}\nNo skin: {before:.4f} to {after:.4f}, {rise}\n"


if __name__ == "__main__":
    chosen = list(photos(sys.argv[1]))
    for model_name in sys.argv[2:] or ["ellipse", "bayes", "box"]:
        print(f"{model_name}:", figures(model_name, chosen), sep="\n\n", flush=True)
