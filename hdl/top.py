# amaranth: UnusedElaboratable=no
"""A pipeline behind the interface that a user chooses."""

from amaranth.lib import wiring

from ..golden import Pipeline
from ..golden.pixels import INPUTS, check_width
from ..support.errors import InputError
from .core import Core
from .design import Design
from .interfaces.axis import AxisVideo, PlainStreams
from .interfaces.edge import Edge
from .interfaces.framing import Framer, SpareLanes
from .interfaces.video import Video
from .options import Options
from .stages import staged
from .tuning.axi_lite import AxiLite


def top_level(pipeline: Pipeline, options: Options = Options()) -> Design:  # noqa: B008
    """The design that is exported."""
    component, control = _components(pipeline, options)
    return _design(component, control, pipeline, options, axi=options.interface == "axis")


def with_plain_streams(pipeline: Pipeline, options: Options) -> Design:
    """The same circuit behind `clk`, `rst` and the streams `i` and `o`, for the harness."""
    if options.interface == "video":
        raise InputError(
            "the harness sends beats, not blanking and syncs, so it cannot drive the video "
            "interface: check the same core as bare, or run the testbench that export writes"
        )
    component, control = _components(pipeline, options)
    if isinstance(component, AxisVideo):
        component = PlainStreams(component)
    return _design(component, control, pipeline, options, axi=False)


def _design(
    component: wiring.Component,
    control: AxiLite | None,
    pipeline: Pipeline,
    options: Options,
    axi: bool,
) -> Design:
    recipe = f"{pipeline.fingerprint} {options}"
    return Design.of(
        component, options.name, beside=control, axi=axi, family=options.family, recipe=recipe
    )


def _components(pipeline: Pipeline, options: Options) -> tuple[wiring.Component, AxiLite | None]:
    fields, lanes, size = pipeline.fields(options.output), options.lanes, options.size
    pipeline.require_circuit()
    check_width(pipeline.input, (size or options.max_size or (0, 0))[0])
    core = _core(pipeline, options) if pipeline.is_per_pixel else staged(pipeline, options)
    control = AxiLite(core) if options.tunable else None
    component = _framed(core, fields, options) if pipeline.is_per_pixel else core
    if options.interface == "axis":
        component = AxisVideo(component, INPUTS[pipeline.input], fields, lanes)
    return component, control


def _core(pipeline: Pipeline, options: Options) -> Core:
    return Core(pipeline, options.output, options.lanes, options.tunable)


def _framed(core: wiring.Component, fields: dict[str, int], options: Options) -> wiring.Component:
    if options.interface == "video":
        return Video(core)
    size, lanes = options.size, options.lanes
    may_have_spare_lanes = size[0] % lanes if size else options.max_size and lanes > 1
    component = SpareLanes(core, fields) if may_have_spare_lanes else core
    if options.interface != "bare":
        component = Edge(component)
    return Framer(component, options) if size or options.max_size else component
