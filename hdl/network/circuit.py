# amaranth: UnusedElaboratable=no
"""The network's top level: features, pooling, layers and interpolation."""

from typing import Any

from amaranth import Module, Value
from amaranth.lib.wiring import In
from amaranth.utils import ceil_log2

from ...golden import Network
from ..flops import at_line_start, delayed
from ..stage import PACING, StageCircuit, StageConfig
from .context_store import ContextStore
from .features import FeatureExtractor
from .geometry import Geometry
from .guide import GuideDelay
from .interpolator import Interpolator
from .line_tracker import LineTracker
from .plan import Plan
from .pooling import AveragePool
from .processor import LayerProcessor
from .scheduler import Scheduler
from .workload import NetworkWorkload

_TO_READY = 10  # clocks from a line's end, until an idle processor has taken its row of means


class NetworkCircuit(StageCircuit):
    """Takes pixels on `i`, and gives their `score` on `o`, one beat a clock along a line.

    With `previous_frame`, a pixel leaves `latency` clocks later, with any wanted colours. Without
    it, the score is also `pacing.lines` lines late. The layers run beside the pixels, on `abreast`
    cells at a time, and `pacing` tells when they have come far enough for another line.
    """

    def __init__(
        self, network: Network, previous_frame: bool, abreast: int, config: StageConfig
    ) -> None:
        super().__init__(config, pacing=In(PACING))
        plan, geometry = Plan(network, abreast), Geometry(network, config)
        self._plan, self._geometry, self._previous_frame = plan, geometry, previous_frame
        in_blocks = bool(geometry.halvings) and not (network.full_resolution or previous_frame)
        self._features = features = FeatureExtractor(geometry)
        least_banks = 2 + previous_frame * (1 << plan.top_level)
        self._pool = pool = AveragePool(geometry, features.values.shape(), least_banks)
        self._processor = processor = LayerProcessor(plan, pool, geometry.columns)

        # Its own frame needs only the rows that are written while the flush lines pass.
        ring = 1 << ceil_log2((plan.lags[-1] + 5) * geometry.columns + 1)
        depth = max(2, geometry.rows * geometry.columns) if previous_frame else ring
        self._store = ContextStore(len(processor.scores), geometry.columns, depth)
        self._interpolator = interpolator = Interpolator(geometry, self._store, in_blocks)
        self._guide = None
        if not previous_frame:
            self._guide = GuideDelay(geometry, len(features.guides), plan.lines, in_blocks)

        # Each part starts when the beats have been delayed just enough.
        waited = GuideDelay.latency * (not previous_frame) - interpolator.guide_latency
        self._guide_at = max(features.guide_latency, LineTracker.latency + max(0, -waited))
        self._interpolator_at = self._guide_at + waited
        self.latency = self._interpolator_at + interpolator.latency + 1
        self._line_ends = max(self.latency, features.latency + AveragePool.idle_after_line)
        self.idle_after_line = self._line_ends + _TO_READY
        self.workload = NetworkWorkload(plan, previous_frame, processor.pause, pool.banks)

    def elaborate(self, platform: Any) -> Module:
        m, i = Module(), self.i
        delay = 0 if self._previous_frame else self._plan.lines
        m.submodules.tracker = tracker = LineTracker(self._geometry, delay)
        m.submodules.features = features = self._features
        m.submodules.pool = pool = self._pool
        m.submodules.interpolator = interpolator = self._interpolator
        valid: list[Value] = [i.valid]
        last: list[Value] = [i.p.last]
        for _ in range(self.latency):
            valid.append(delayed(m, valid[-1], 1, "valid", reset=True))
            last.append(delayed(m, last[-1], 1, "last"))
        line_ends = delayed(
            m, valid[-1] & last[-1], self._line_ends - self.latency, "line_ends", reset=True
        )
        with m.If(i.valid):
            m.d.sync += [tracker.real.eq(i.p.real), tracker.end.eq(i.p.end)]
        m.d.comb += [
            tracker.starts.eq(i.valid & i.p.first),
            tracker.line_ends.eq(line_ends),
            tracker.x_limit.eq(self.pacing.x_limit),
            tracker.y_limit.eq(self.pacing.y_limit),
            features.i.valid.eq(i.valid),
            features.i.p.eq(i.p),
            pool.valid.eq(features.valid),
            pool.last.eq(features.last),
            pool.values.eq(features.values),
            interpolator.last_column.eq(pool.last_column),
        ]

        guides = delayed(m, features.guides, self._guide_at - features.guide_latency, "guides")
        starts: list[tuple[Any, int]] = [(interpolator, self._interpolator_at)]
        if guide := self._guide:
            m.submodules.guide = guide
            m.d.comb += [guide.i.eq(guides), guide.line_ends.eq(line_ends)]
            guides, starts = guide.o, [*starts, (guide, self._guide_at)]
        m.d.comb += interpolator.guides.eq(guides)
        for part, clocks in starts:
            m.d.comb += [part.valid.eq(valid[clocks]), part.last.eq(last[clocks])]
        parts: list[Any] = [features, pool, *(part for part, _ in starts)]
        m.d.comb += [part.line.eq(tracker.line) for part in parts]

        self._run_layers(m, tracker, delay)
        self._give(m, tracker, valid[-1], last[-1])
        return m

    def _run_layers(self, m: Module, tracker: LineTracker, delay: int) -> None:
        pool, line = self._pool, tracker.line
        m.submodules.scheduler = scheduler = Scheduler(pool.banks, self._plan.lags[-1])
        m.submodules.processor = processor = self._processor
        m.submodules.store = store = self._store
        m.d.comb += [
            pool.row_pooled.eq(tracker.row_pooled),
            scheduler.row_pooled.eq(tracker.row_pooled),
            scheduler.frame_ends.eq(tracker.frame_ends),
            scheduler.rows_below.eq(tracker.rows_below),
            scheduler.step_ends.eq(processor.step_ends),
            pool.takes_row.eq(scheduler.takes_row),
            processor.frame_starts.eq(scheduler.frame_starts),
            processor.step_starts.eq(scheduler.step_starts),
            store.w_restarts.eq(scheduler.frame_starts),
            store.w_next_row.eq(processor.row_ends),
            store.w_en.eq(processor.writes),
            store.w_column.eq(processor.column),
            store.w_data.eq(processor.scores),
            store.r_restarts.eq(line.top),
            store.r_next_row.eq(tracker.next_row),
        ]
        may_lack_row = line.out_real if delay else scheduler.is_finishing
        is_ready = scheduler.has_room & (store.has_row | ~may_lack_row)
        m.d.sync += [
            self.pacing.line_ready.eq(is_ready | line.top),
            self.pacing.frame_ready.eq(is_ready & ~scheduler.is_closing),
        ]
        for at, halvings in enumerate(reversed(self._geometry.widths)):
            with m.If(line.step[at]):
                m.d.comb += self.pacing.lines.eq(delay << halvings)

    def _give(self, m: Module, tracker: LineTracker, valid: Value, last: Value) -> None:
        o, line, features = self.o, tracker.line, self._features
        scores = self._interpolator.scores & line.has_context.as_signed()
        m.d.comb += [o.valid.eq(valid), o.p.last.eq(last)]
        m.d.comb += o.p.score.eq(delayed(m, scores, 1, "scores"))
        if "has_context" in self.config.wanted:
            m.d.comb += o.p.has_context.eq(
                delayed(m, line.has_context.as_signed(), 1, "has_context")
            )
        for name, _ in features.colours.shape():
            wait = self.latency - features.latency
            m.d.comb += o.p[name].eq(delayed(m, features.colours[name], wait, name))

        real, first, is_bottom = line.out_real, line.out_first, line.out_last
        if self._previous_frame:
            real, first, is_bottom = tracker.real, line.top & tracker.real, tracker.end
        m.d.comb += [
            o.p.first.eq(first & at_line_start(m, valid, last)),
            o.p.real.eq(real),
            o.p.top.eq(first | ~real),
            o.p.end.eq(real & is_bottom & last),
        ]
