# amaranth: UnusedElaboratable=no
"""The network's parts, joined."""

from typing import Any

from amaranth import Module, Value

from ...golden import Network
from ..flops import delayed
from ..stage import StageCircuit, StageConfig
from .blend import Blend
from .features import Features
from .guide import GuideDelay
from .layers import Layers
from .plan import Plan
from .pool import Pool
from .raster import Raster, tag_lines


class NetworkCircuit(StageCircuit):
    """Takes pixels and gives their `score`, `lines` lines and `latency` clocks later.

    One tick a clock along a line. Lines must keep to `line_time`, in which the layers catch up.
    """

    def __init__(self, network: Network, config: StageConfig) -> None:
        super().__init__(config)
        self._plan = plan = Plan(network)
        width = config.size[0]
        self._features = Features(network, config)
        self._pool = Pool(network, self._features.values.shape(), width)
        self._layers = Layers(plan, self._pool, width)
        self._guide = GuideDelay(network.guide.score_bits, plan.lines, width)
        self._blend = blend = Blend(network, len(self._pool.last_column))

        # Each part starts when the ticks have been delayed just enough.
        waited = GuideDelay.latency - blend.guide_latency
        self._guide_at = max(self._features.guide_latency, Raster.latency + 3 - waited)
        self._blend_at = self._guide_at + waited
        self.latency = self._blend_at + blend.latency
        self.lines, self.line_time = plan.lines, self._layers.line_time
        self.idle_after_line = max(self.latency, self._features.latency + Pool.idle_after_line)

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.raster = raster = Raster(self.lines)
        m.submodules.features = features = self._features
        m.submodules.pool = pool = self._pool
        m.submodules.layers = layers = self._layers
        m.submodules.guide = guide = self._guide
        m.submodules.blend = blend = self._blend
        raster.follow(m, i)
        valid: list[Value] = [i.valid]
        last: list[Value] = [i.p.last]
        for _ in range(max(self.latency, features.latency)):
            valid.append(delayed(m, valid[-1], 1, "valid", reset=True))
            last.append(delayed(m, last[-1], 1, "last"))
        starts: list[tuple[Any, int]] = [
            (pool, features.latency - Pool.lead),
            (guide, self._guide_at),
            (blend, self._blend_at),
        ]
        for part, clocks in starts:
            m.d.comb += [part.valid.eq(valid[clocks]), part.last.eq(last[clocks])]
        parts: list[Any] = [features, pool, guide, blend]
        m.d.comb += [part.line.eq(raster.line) for part in parts]

        m.d.comb += [
            features.i.valid.eq(i.valid),
            features.i.p.eq(i.p),
            pool.values.eq(features.values),
            layers.frame_starts.eq(raster.frame_starts),
            layers.band_starts.eq(raster.band_starts),
            guide.frame_starts.eq(raster.frame_starts),
            guide.i.eq(
                delayed(m, features.guide, self._guide_at - features.guide_latency, "guide")
            ),
            blend.guide.eq(guide.o),
            blend.last_column.eq(pool.last_column),
            blend.first_row.eq(delayed(m, layers.steps == self._plan.lags[-1] + 1, 1, "first_row")),
            *(getattr(blend, name).eq(getattr(layers, name)) for name in _ROWS),
        ]

        tag_lines(m, o.p, raster.line, o.valid, last[self.latency])
        m.d.comb += [o.valid.eq(valid[self.latency]), o.p.score.eq(blend.score)]
        return m


_ROWS = ("step", "writes", "column", "ends")
