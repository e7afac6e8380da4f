"""What was tested, as the names and values that a page lists."""

from typing import TYPE_CHECKING

from ..boards.camera.options import CameraOptions
from ..golden import Pipeline

if TYPE_CHECKING:
    from ..boards.wire import Identity
    from ..hdl import Options

Setup = dict[str, str]


def detector_setup(pipeline: Pipeline) -> Setup:
    colours = {"Input format": pipeline.input, "Standard": pipeline.engine.standard}
    if pipeline.is_converter:
        return colours
    stages = ", ".join(map(str, pipeline.stages)) or "none"
    if pipeline.is_network:
        colours["Context"] = (
            "the previous frame's" if pipeline.previous_frame else "the frame's own"
        )
    return {"Stages": stages, "Threshold": str(pipeline.threshold), **colours}


def circuit_setup(pipeline: Pipeline, options: Options, simulator: str, stalls: bool) -> Setup:
    return {
        "Output": "three channels" if pipeline.is_converter else options.output,
        "Interface": options.interface,
        **({"Timing": _timing(options)} if options.interface == "video" else {}),
        "Lanes": str(options.lanes),
        "Size": _size(options),
        "Family": options.family or "generic",
        "Tunable": _yes_or_no(options.tunable),
        "Simulator": simulator,
        "Gaps and stalls": _yes_or_no(stalls),
    }


def board_setup(identity: Identity, where: str) -> Setup:
    """A board does not tell its family."""
    limit = "" if identity.camera else "up to "
    return {
        **({"Input format": CameraOptions(identity.camera).input} if identity.camera else {}),
        "Hardware": where,
        "Output": identity.output,
        "Interface": "camera" if identity.camera else "serial link",
        "Lanes": "1",
        "Size": f"{limit}{identity.max_width}x{identity.max_height}",
        "Tunable": _yes_or_no(identity.tunable),
    }


def _size(options: Options) -> str:
    if options.size:
        return "{}x{}".format(*options.size)
    if options.max_size:
        return "up to {}x{}".format(*options.max_size)
    return "from DE" if options.interface == "video" else "any"


def _timing(options: Options) -> str:
    if not (mode := options.mode):
        return "each input's size, with short blanking"
    return f"{mode.name}, {mode.horizontal.total}x{mode.vertical.total} with blanking"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
