"""What a detector finds in one frame."""

import json
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..golden import Pipeline
from ..golden.stages import Planes
from ..golden.stages.region import BOX, Region


def region_json(record: tuple[int, ...]) -> dict[str, object]:
    """A region's fields by name. A bare box, as a `bbox` circuit gives, has no centroid."""
    named: dict[str, object] = dict(zip(getattr(record, "_fields", BOX), record, strict=True))
    return named | {k: getattr(record, k) for k in ("centroid", "mean_rgb") if hasattr(record, k)}


@dataclass(frozen=True, eq=False)
class Detection:
    """`score` is what the threshold saw. `regions` and `overlay` are None without such a stage.
    `picture` is what the stages draw, with `overlay` or an effect.

    `time` is a frame's, in seconds, if it came from a video file, a sequence or a camera.
    """

    pipeline: Pipeline = field(repr=False, kw_only=True)
    rgb: np.ndarray = field(repr=False)
    score: np.ndarray = field(repr=False)
    mask: np.ndarray = field(repr=False)
    regions: list[Region] | None
    overlay: np.ndarray | None = field(repr=False)
    time: float | None = None
    picture: np.ndarray | None = field(default=None, repr=False)

    @classmethod
    def of(cls, pipeline: Pipeline, rgb: np.ndarray, planes: Planes) -> Self:
        picture = np.dstack([planes[name] for name in "rgb"]) if pipeline.draws else None
        overlay = picture if pipeline.has("overlay") else None
        return cls(
            rgb,
            planes["score"],
            planes["skin"].view(bool),
            planes.get("regions"),
            overlay,
            picture=picture,
            pipeline=pipeline,
        )

    def regions_line(self, frame: int = 0) -> str:
        """A line of STEM.regions.jsonl."""
        records = [region_json(each) for each in self.regions or ()]
        time = {} if self.time is None else {"time": round(self.time, 6)}
        return json.dumps({"frame": frame, **time, "regions": records}) + "\n"
