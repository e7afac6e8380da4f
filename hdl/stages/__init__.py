"""Stages on whole frames. A new one joins CIRCUITS, and golden's STAGES."""

from collections.abc import Callable
from typing import Any

from ...golden import stages
from ...golden.stages.adapt import HistogramOffset
from ...golden.stages.balance import GrayWorld, WhitePatch
from ...golden.stages.effects import Blackout, FailSafe, NetworkFailSafe, Pixelate, Tint
from ...golden.stages.grow import Connectivity, LowThreshold, Spread
from ...golden.stages.ising import MeanField, NeighbourMean, Prior
from ...golden.stages.overlay import Boxes
from ...golden.stages.pcnn import Inhibition, Pulse
from ...golden.stages.regions import Bbox, ColourRegions, Regions
from ...golden.stages.steady import Doubtful, Hysteresis, Votes
from ...golden.stages.texture import Penalise, Penalty, Roughness
from ..stage import StageCircuit, StageConfig
from . import effects, grow, ising, morphology, pcnn, steady, texture
from .adapt import AdaptCircuit
from .balance import BalanceCircuit
from .bbox import BboxCircuit
from .boxes import BoxesCircuit
from .fail_safe import FailSafeCircuit
from .regions import RegionsCircuit

__all__ = ["CIRCUITS"]

CIRCUITS: dict[type[stages.Stage], Callable[[Any, StageConfig], StageCircuit]] = {
    stages.Threshold: morphology.threshold,
    stages.Smooth: morphology.smooth,
    stages.Erode: morphology.erode,
    stages.Dilate: morphology.dilate,
    stages.Majority: morphology.majority,
    Roughness: texture.roughness,
    Penalty: texture.penalty,
    Penalise: texture.penalise,
    Prior: ising.prior,
    NeighbourMean: ising.neighbour_mean,
    MeanField: ising.mean_field,
    GrayWorld: BalanceCircuit,
    WhitePatch: BalanceCircuit,
    HistogramOffset: AdaptCircuit,
    LowThreshold: grow.low_threshold,
    Connectivity: grow.connectivity,
    Spread: grow.spread,
    Inhibition: pcnn.inhibition,
    Pulse: pcnn.pulse,
    Doubtful: steady.doubtful,
    Votes: steady.votes,
    Hysteresis: steady.HysteresisCircuit,
    Bbox: BboxCircuit,
    Regions: RegionsCircuit,
    ColourRegions: RegionsCircuit,
    Tint: effects.tint,
    Blackout: effects.blackout,
    Pixelate: effects.PixelateCircuit,
    Boxes: BoxesCircuit,
    FailSafe: FailSafeCircuit,
    NetworkFailSafe: FailSafeCircuit,
}
