# amaranth: UnusedElaboratable=no
"""A chain as a whole design, with a clock and a reset."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from .chain import Chain
from .design import Design
from .frames.size import size_ports
from .interfaces.axis import pack, unpack
from .options import Options
from .streams import forward


def top_level(pipeline: Pipeline, options: Options = Options()) -> Design:  # noqa: B008
    """The design that is exported. Its `component` is the `Chain`."""
    chain = Chain(pipeline, options)
    return _design(chain, chain, axi=options.interface == "axis")


def for_harness(chain: Chain) -> Design:
    """The same circuit, but for `axis` behind `clk`, `rst` and the streams `i` and `o`."""
    is_axis = chain.options.interface == "axis"
    return _design(chain, _PlainStreams(chain) if is_axis else chain, axi=False)


def _design(chain: Chain, component: wiring.Component, axi: bool) -> Design:
    options, recipe = chain.options, f"{chain.pipeline.fingerprint} {chain.options}"
    return Design.of(component, options.name, axi=axi, family=options.family, recipe=recipe)


class _PlainStreams(wiring.Component):
    """A chain on `axis`, with `i` and `o` for its two video buses. It is only wires."""

    def __init__(self, chain: Chain) -> None:
        self._chain, self.latency = chain, chain.latency
        members = chain.signature.members
        self._others = {
            name: members[name] for name in ("r", "s_axil", "spi", "irq") if name in members
        }
        taken, given = chain.streams()
        super().__init__({"i": In(taken), "o": Out(given), **self._others})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.u = chain = self._chain
        pipeline, options = chain.pipeline, chain.options
        pack(m, self.i, chain.s_axis, INPUTS[pipeline.input], options.lanes)
        unpack(m, chain.m_axis, self.o, pipeline.fields(options.output), options.lanes)
        m.d.comb += [getattr(chain, f"i_{side}").eq(self.i.p[side]) for side in size_ports(options)]
        forward(m, self, chain, self._others)
        return m
