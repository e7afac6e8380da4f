"""What a detector finds in one frame."""

import json
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..golden import Pipeline
from ..golden.stages import Phase, Planes
from ..golden.stages.regions import Region


def region_json(record: tuple[int, ...]) -> dict[str, object]:
    """A region's fields by name. A bare box, as a `bbox` circuit gives, has no centroid."""
    named: dict[str, object] = dict(zip(Region._fields, record, strict=False))
    return named | {"centroid": record.centroid} if isinstance(record, Region) else named


@dataclass(frozen=True, eq=False)
class Detection:
    """`score` is what the threshold saw. `regions` and `overlay` are None without such a stage.

    `time` is a frame's, in seconds, if it came from a video file, a sequence or a camera.
    """

    rgb: np.ndarray = field(repr=False)
    score: np.ndarray = field(repr=False)
    mask: np.ndarray = field(repr=False)
    regions: list[Region] | None
    overlay: np.ndarray | None = field(repr=False)
    time: float | None = None

    @classmethod
    def of(cls, pipeline: Pipeline, rgb: np.ndarray, planes: Planes) -> Self:
        draws = any(stage.phase is Phase.OVERLAY for stage in pipeline.stages)
        overlay = np.dstack([planes[name] for name in "rgb"]) if draws else None
        return cls(rgb, planes["score"], planes["skin"].view(bool), planes.get("regions"), overlay)

    def regions_line(self, frame: int = 0) -> str:
        """A line of STEM.regions.jsonl."""
        records = [region_json(each) for each in self.regions or ()]
        time = {} if self.time is None else {"time": round(self.time, 6)}
        return json.dumps({"frame": frame, **time, "regions": records}) + "\n"
