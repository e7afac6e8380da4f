# amaranth: UnusedElaboratable=no
"""A component with flat, named ports: what simulators run and what is exported."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import amaranth
from amaranth import ClockDomain, Const, Module, Signal, Value
from amaranth.back import rtlil
from amaranth.lib import data, wiring

from .. import golden
from ..support import families
from ..support.cache import cached
from ..support.tools import tool_identity
from .family import ExportPlatform
from .verilog import Verilog, to_verilog


@dataclass(frozen=True)
class Design:
    """A top level with a clock, a synchronous reset and the component's ports.

    A stream `i` becomes `i_valid`, `i_ready` and one port for each field of its payload.
    With a `family`, the RTLIL and the Verilog may hold that family's primitives. A `recipe` says
    all that the component was made from, so that its Verilog can come from the cache.
    """

    name: str
    component: wiring.Component
    module: Module
    clock: Signal
    inputs: dict[str, Signal]
    outputs: dict[str, Signal]
    family: str | None = None
    recipe: str | None = None

    @classmethod
    def of(
        cls,
        component: wiring.Component,
        name: str = "skingate",
        *,
        axi: bool = False,
        family: str | None = None,
        recipe: str | None = None,
        domains: Iterable[str] = (),
    ) -> Design:
        """`axi` gives `aclk` and `aresetn` for `clk` and `rst`.

        Each of `domains` is a further clock domain, with the inputs NAME_clk and NAME_rst.
        """
        m = Module()
        m.domains.sync = sync = ClockDomain()
        m.submodules.u = component
        inputs, outputs = {"rst": sync.rst}, {}
        if axi:
            sync.clk.name = "aclk"
            inputs = {"aresetn": Signal(name="aresetn", init=1)}
            m.d.comb += sync.rst.eq(~inputs["aresetn"])
        for domain in map(ClockDomain, domains):
            m.domains += domain
            inputs |= {signal.name: signal for signal in (domain.clk, domain.rst)}
        for port, flow, value in _ports(component):
            if flow == wiring.In:
                init = value.init if isinstance(value, Signal) else 0
                inputs[port] = Signal(len(value), name=port, init=init)
                m.d.comb += value.eq(inputs[port])
            else:
                outputs[port] = Signal(len(value), name=port)
                m.d.comb += outputs[port].eq(value)
        return cls(name, component, m, sync.clk, inputs, outputs, family, recipe)

    @property
    def latency(self) -> int:
        return self.component.latency

    @cached_property
    def widths(self) -> dict[str, int]:
        return {name: len(signal) for name, signal in (self.inputs | self.outputs).items()}

    @property
    def ports(self) -> list[str]:
        """The clock, the reset, and then each bus's ports together."""
        buses = ("i_", "s_axis_", "o_", "m_axis_", "")
        reset, *others = self.widths
        others.sort(key=lambda port: [port.startswith(bus) for bus in buses].index(True))
        return [self.clock.name, reset, *others]

    @cached_property
    def rtlil(self) -> str:
        """For `to_verilog`, which alone knows the black boxes of `ram.blank`."""
        ports = [self.clock, *self.inputs.values(), *self.outputs.values()]
        target = ExportPlatform(self.family)
        return rtlil.convert(self.module, self.name, target, ports=ports, emit_src=False)

    def verilog(self) -> str:
        """One Verilog-2005 module."""
        return self.printed().text

    def printed(self) -> Verilog:
        """That module, with its memories' contents and its primitives as data."""
        if self.recipe is None:
            return to_verilog(self.rtlil, self.name, self.ports)

        def write(folder: Path) -> None:
            printed = to_verilog(self.rtlil, self.name, self.ports)
            (folder / "design.json").write_text(json.dumps(printed))

        made_from = [self.recipe, str(self.family), *self.ports, *_generator()]
        return Verilog(
            *json.loads((cached("designs", made_from, write) / "design.json").read_bytes())
        )


@cache
def _generator() -> list[str | bytes]:
    """Everything that turns a description into Verilog."""
    folders = (Path(__file__).parent, Path(golden.__file__).parent)
    sources = (path.read_bytes() for each in folders for path in sorted(each.rglob("*.py")))
    return [
        amaranth.__version__,
        tool_identity("yosys"),
        Path(families.__file__).read_bytes(),
        *sources,
    ]


def _ports(component: wiring.Component) -> Iterator[tuple[str, wiring.Flow, Value]]:
    for path, member, value in component.signature.flatten(component):
        prefix = [str(part) for part in path if part != "payload"]
        if isinstance(value, data.View):
            for field, _ in value.shape():
                yield "_".join([*prefix, str(field)]), member.flow, Value.cast(value[field])
        elif not isinstance(value, Const):  # the `ready` of a stream that cannot be stalled
            yield "_".join(prefix), member.flow, Value.cast(value)
