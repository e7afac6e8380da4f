"""One circuit's files, by name."""

import re
import textwrap
from importlib.metadata import version
from itertools import accumulate

import jinja2

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from ..golden.tuning import Tuning
from ..hdl import Chain, Options, top_level
from ..hdl.compatibility import fitting_modes
from ..hdl.frames.video_lock import longest_line
from ..hdl.interfaces.axis import pixel_layout
from ..hdl.streams import Fields
from .header import header_facts
from .ports import ports
from .script import script
from .timing import diagram, latency_of, listed_widths, most_idle
from .vectors import Row, concatenated

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_LONGEST_QUOTE = 600


def file_names(options: Options) -> list[str]:
    """The module's comes first."""
    endings = [".v", "_tb.v", ".core", ".md", *[".h"] * bool(options.tunable or options.control)]
    return [options.name + ending for ending in endings]


class Bundle:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self.design = top_level(pipeline, options)
        self.chain: Chain = self.design.component
        self.pipeline, self.options = self.chain.pipeline, options
        packings = {
            "s_axis_tdata": _packing(INPUTS[pipeline.input]),
            "m_axis_tdata": _packing(pipeline.fields(options.output)),
        }
        self.ports = ports(self.design, packings)

    def verilog(self) -> str:
        return self._render("module.v", body=self.design.verilog())

    def header(self) -> str:
        """The registers, and functions for them, in C."""
        return self._render("header.h", **header_facts(self.chain))

    def files(self) -> dict[str, str]:
        """The text of each of `file_names`."""
        registers = Tuning.of(self.pipeline).registers if self.options.tunable else ()
        test = script(self.chain, self.design.widths)
        timing = (
            "" if self.chain.blanking else diagram(self.ports, test.vectors, self.chain.latency)
        )
        testbench = self._render(
            "testbench.v", script=test, bits=self._bits, number=self._number, hex=self._hex
        )
        sheet = self._render("datasheet.md", script=test, timing=timing, registers=registers)
        header = [self.header()] if self.chain.control else []
        texts = [self.verilog(), testbench, self._render("fusesoc.core"), sheet, *header]
        return dict(zip(file_names(self.options), texts, strict=True))

    def _bits(self, order: list[str]) -> int:
        return sum(self.design.widths[port] for port in order)

    def _number(self, row: Row, order: list[str]) -> int:
        return concatenated(row, {port: self.design.widths[port] for port in order})

    def _hex(self, row: Row, order: list[str]) -> str:
        """Ports' values as one Verilog number, the first port highest."""
        total = self._bits(order)
        return f"{total}'h{self._number(row, order):0{-(-total // 4)}x}"

    def _render(self, template: str, **more: object) -> str:
        pipeline = self.pipeline
        return TEMPLATES.get_template(f"{template}.jinja").render(
            name=self.options.name,
            options=self.options,
            pipeline=pipeline,
            quoted=_inert(": ".join(filter(None, (pipeline.name, pipeline.about)))),
            design=self.design,
            blanking=self.chain.blanking,
            fitting_modes=fitting_modes,
            latency=latency_of(self.chain),
            listed_widths=listed_widths,
            longest_line=longest_line,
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
