"""Steps before and after the classifier. A new one joins STAGES, and hdl's CIRCUITS."""

from ...support.errors import InputError
from .adapt import Adapt
from .balance import GrayWorld, WhitePatch
from .effects import Blackout, Pixelate, Tint
from .face_adapt import FaceAdapt
from .grow import Grow
from .heads import Heads
from .ising import Ising
from .maxent import MaxEnt
from .morphology import Close, Dilate, Erode, Majority, Open
from .overlay import Overlay
from .pcnn import Pcnn
from .propagate import Propagate
from .regions import Bbox, Regions
from .smooth import Smooth
from .stage import Phase, Planes, Stage, Threshold
from .steady import Steady
from .texture import Texture
from .track import Track

__all__ = [
    "STAGES",
    "Dilate",
    "Erode",
    "Majority",
    "Phase",
    "Planes",
    "Smooth",
    "Stage",
    "Threshold",
    "parse_stage",
]

STAGES: dict[str, type[Stage]] = {
    each.name: each
    for each in (
        Texture,
        GrayWorld,
        WhitePatch,
        Adapt,
        Smooth,
        Ising,
        Propagate,
        MaxEnt,
        FaceAdapt,
        Grow,
        Pcnn,
        Erode,
        Dilate,
        Open,
        Close,
        Majority,
        Steady,
        Bbox,
        Regions,
        Heads,
        Track,
        Tint,
        Pixelate,
        Blackout,
        Overlay,
    )
}


def parse_stage(text: str) -> Stage:
    """A stage from its `NAME[:ARG]...` form."""
    name, *arguments = (part.strip() for part in text.lower().split(":"))
    if name not in STAGES:
        raise InputError(f"unknown stage {name!r}: choose from {', '.join(STAGES)}")
    return STAGES[name].parse(arguments)
