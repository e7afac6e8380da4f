# amaranth: UnusedElaboratable=no
"""The network's top level: features, pooling, layers and interpolation."""

from typing import Any

from amaranth import Module, Value

from ...golden import Network
from ..flops import delayed
from ..stage import StageCircuit, StageConfig
from .features import FeatureExtractor
from .guide import GuideDelay
from .interpolator import Interpolator
from .line_tracker import LineTracker, tag_lines
from .plan import Plan
from .pooling import AveragePool
from .processor import LayerProcessor


class NetworkCircuit(StageCircuit):
    """Takes pixels on `i`, and gives their `score` on `o`, `lines` lines and `latency` clocks
    later.

    It takes one beat a clock along a line. Lines must be at least `line_time` apart, so that the
    layers can keep up.
    """

    def __init__(self, network: Network, config: StageConfig) -> None:
        super().__init__(config)
        self._plan = plan = Plan(network)
        width = config.size[0]
        self._features = FeatureExtractor(network, config)
        self._pool = AveragePool(network, self._features.values.shape(), width)
        self._processor = LayerProcessor(plan, self._pool, width)
        self._guide = GuideDelay(network.guide.score_bits, plan.lines, width)
        self._interpolator = interpolator = Interpolator(network, len(self._pool.last_column))

        # Each part starts when the beats have been delayed just enough.
        waited = GuideDelay.latency - interpolator.guide_latency
        self._guide_at = max(self._features.guide_latency, LineTracker.latency + 3 - waited)
        self._interpolator_at = self._guide_at + waited
        self.latency = self._interpolator_at + interpolator.latency
        self.lines, self.line_time = plan.lines, self._processor.line_time
        self.idle_after_line = max(
            self.latency, self._features.latency + AveragePool.idle_after_line
        )

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.tracker = tracker = LineTracker(self.lines)
        m.submodules.features = features = self._features
        m.submodules.pool = pool = self._pool
        m.submodules.processor = processor = self._processor
        m.submodules.guide = guide = self._guide
        m.submodules.interpolator = interpolator = self._interpolator
        tracker.follow(m, i)
        valid: list[Value] = [i.valid]
        last: list[Value] = [i.p.last]
        for _ in range(max(self.latency, features.latency)):
            valid.append(delayed(m, valid[-1], 1, "valid", reset=True))
            last.append(delayed(m, last[-1], 1, "last"))
        starts: list[tuple[Any, int]] = [
            (pool, features.latency - AveragePool.lead),
            (guide, self._guide_at),
            (interpolator, self._interpolator_at),
        ]
        for part, clocks in starts:
            m.d.comb += [part.valid.eq(valid[clocks]), part.last.eq(last[clocks])]
        parts: list[Any] = [features, pool, guide, interpolator]
        m.d.comb += [part.line.eq(tracker.line) for part in parts]

        m.d.comb += [
            features.i.valid.eq(i.valid),
            features.i.p.eq(i.p),
            pool.values.eq(features.values),
            processor.frame_starts.eq(tracker.frame_starts),
            processor.band_starts.eq(tracker.band_starts),
            guide.frame_starts.eq(tracker.frame_starts),
            guide.i.eq(
                delayed(m, features.guide, self._guide_at - features.guide_latency, "guide")
            ),
            interpolator.guide.eq(guide.o),
            interpolator.last_column.eq(pool.last_column),
            interpolator.first_row.eq(
                delayed(m, processor.steps == self._plan.lags[-1] + 1, 1, "first_row")
            ),
            *(getattr(interpolator, name).eq(getattr(processor, name)) for name in _ROWS),
        ]

        tag_lines(m, o.p, tracker.line, o.valid, last[self.latency])
        m.d.comb += [o.valid.eq(valid[self.latency]), o.p.score.eq(interpolator.score)]
        return m


_ROWS = ("step", "writes", "column", "ends")
