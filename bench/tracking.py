"""Prints the figures of `steady` and `track` on a clip of one person, who faces the camera.

python bench/tracking.py CLIP LABELLED [MODEL...], where LABELLED is from `skingate label CLIP`.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tables import table

from skingate import detect_video, load_model, read_rgb
from skingate.golden.stages.regions import Regions
from skingate.software.detection import Detection
from skingate.support.video import Video

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("*.jpg"))
NOISE, FRAMES, LEAST_AREA = 3, 12, 256


def found(frames: Sequence[np.ndarray], model: str, *stages: str) -> list[Detection]:
    return list(detect_video(frames, load_model(model, stages=stages), order="rgb"))


def toggles_left(photo: Path, model: str) -> float:
    """The share of the toggling pixels that `steady` leaves, from the first frame on."""
    rgb = read_rgb(photo)
    noise = np.random.default_rng(0).normal(0, NOISE, (FRAMES, *rgb.shape))
    frames = list((rgb + noise).round().clip(0, 255).astype(np.uint8))
    plain, steady = (
        np.diff([each.mask for each in found(frames, model, *stages)], axis=0).sum()
        for stages in ((), ("steady",))
    )
    return steady / plain


def mean_f1(frames: list[Detection], labels: dict[int, np.ndarray]) -> float:
    pairs = ((frames[at].mask, label) for at, label in labels.items())
    return float(np.mean([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in pairs]))


def face_keeps_id(frames: list[Detection], first_label: np.ndarray) -> float:
    """The share of frames in which the largest box over the face has its commonest id."""
    regions = Regions(4 * LEAST_AREA).apply({"skin": first_label.view(np.uint8)}, {})["regions"]
    x, y = min(regions, key=lambda each: each.y0).centroid
    ids: Counter[int] = Counter()
    for frame in frames:
        over = [r for r in frame.regions or () if r.x0 <= x <= r.x1 and r.y0 <= y <= r.y1]
        ids.update(each._asdict()["id"] for each in over[:1])
    return max(ids.values(), default=0) / len(frames)


def _mask(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("L")) > 127


def main(clip: str, labelled: str, *models: str) -> None:
    frames, rows = list(Video(Path(clip))), []
    masks = Path(labelled).glob("masks/*")
    labels = {int(each.stem.rpartition("-")[2]): _mask(each) for each in masks}
    for model in models or ("box", "ellipse", "bayes", "context"):
        plain, steady = found(frames, model), found(frames, model, "steady")
        tracked = found(frames, model, f"regions:{LEAST_AREA}", "track")
        rows.append(
            (
                f"`{model}`",
                ", ".join(f"{toggles_left(each, model):.0%}" for each in SAMPLES),
                f"{mean_f1(plain, labels):.3f}",
                f"{mean_f1(steady, labels) - mean_f1(plain, labels):+.3f}",
                f"{face_keeps_id(tracked, labels[min(labels)]):.0%}",
            )
        )
    print(table(("Model", "Toggling left", "F1", "With `steady`", "Face keeps its id"), rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
