"""One circuit's files, by name."""

import re
import textwrap
from importlib.metadata import version
from itertools import accumulate

import jinja2

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from ..golden.tuning import Tuning
from ..hdl import Options, top_level
from ..hdl.interfaces.axis import pixel_layout
from ..hdl.streams import Fields
from ..header import c_header
from .ports import ports
from .timing import diagram, idle_by_width, latency_of, most_idle, staged_of
from .vectors import Row, script

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_LONGEST_QUOTE = 600


class Bundle:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self.pipeline, self.options = pipeline, options
        self.design = top_level(pipeline, options)
        self.staged = staged_of(self.design)
        packings = {
            "s_axis_tdata": _packing(INPUTS[pipeline.input]),
            "m_axis_tdata": _packing(pipeline.fields(options.output)),
        }
        self.ports = ports(self.design, packings)

    def verilog(self) -> str:
        return self._render("module.v", body=self.design.verilog())

    def files(self) -> dict[str, str]:
        """The text of each file. The module's comes first."""
        name, tunable = self.options.name, self.options.tunable
        registers = Tuning.of(self.pipeline).registers if tunable else ()
        test = script(self.pipeline, self.options, self.staged)
        timing = "" if self.staged else diagram(self.ports, test.vectors, self.design.latency)
        testbench = self._render("testbench.v", script=test, hex=self._hex, bits=self._bits)
        sheet = self._render("datasheet.md", script=test, timing=timing, registers=registers)
        return {
            f"{name}.v": self.verilog(),
            f"{name}_tb.v": testbench,
            f"{name}.core": self._render("fusesoc.core"),
            f"{name}.md": sheet,
        } | ({f"{name}.h": c_header(self.pipeline, name)} if tunable else {})

    def _bits(self, order: list[str]) -> int:
        return sum(self.design.widths[port] for port in order)

    def _hex(self, row: Row, order: list[str]) -> str:
        """Ports' values as one Verilog number, the first port highest."""
        value, total = 0, self._bits(order)
        for port in order:
            bits = self.design.widths[port]
            value = value << bits | row.get(port, 0) & (1 << bits) - 1
        return f"{total}'h{value:0{-(-total // 4)}x}"

    def _render(self, template: str, **more: object) -> str:
        pipeline = self.pipeline
        return _TEMPLATES.get_template(f"{template}.jinja").render(
            name=self.options.name,
            options=self.options,
            pipeline=pipeline,
            quoted=_inert(": ".join(filter(None, (pipeline.name, pipeline.about)))),
            design=self.design,
            staged=self.staged,
            latency=latency_of(self.design),
            idle_by_width=idle_by_width,
            most_idle=most_idle,
            ports=self.ports,
            version=version("skingate"),
            **more,
        )


def _packing(fields: Fields) -> str:
    layout = pixel_layout(fields)
    places = [
        f"[{end - 1}:{end - bits}] {'0 or 255 for skin' if name == 'skin' else name.upper()}"
        for (name, bits), end in zip(layout.items(), accumulate(layout.values()), strict=True)
    ]
    return f"a pixel is {', '.join(reversed(places))}"


def _inert(text: str) -> list[str]:
    """A user's text as lines that open or end no comment, attribute, macro or markup."""
    plain = re.sub(r"[^\w.,:;()<>=!%'+*/-]+", " ", text, flags=re.A)
    apart = re.sub(r"(?<=[/(*])(?=[/*])|(?<=\*)(?=\))", " ", plain)
    return textwrap.wrap(textwrap.shorten(apart, _LONGEST_QUOTE, placeholder=" ..."), 90)
