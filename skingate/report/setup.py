"""What was tested, as the names and values that a page lists."""

from typing import TYPE_CHECKING

from ..boards.camera.options import CameraOptions
from ..golden import Pipeline
from ..support.text import counted

if TYPE_CHECKING:
    from ..boards.wire import Identity
    from ..hardware.diagnosed import Verdict
    from ..hardware.dumped import Dumped
    from ..hardware.dut import DutTarget
    from ..hdl import Options
    from ..sim.dut.mapping import Mapping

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


def module_setup(target: DutTarget) -> Setup:
    sources = target.module.sources
    return {
        "Module": " ".join([sources.top, *(f"{k}={v}" for k, v in sources.params.items())]),
        "Files": ", ".join(map(str, sources.paths.values())),
        **(
            {"Primitives": f"skingate's models of {', '.join(sources.models)}"}
            if sources.models
            else {}
        ),
        "Latency": module_latency(target.totals),
        "Simulator": target.module.simulator,
        "Gaps and stalls": _yes_or_no(target.stalls),
        "Tolerance": str(target.tolerance),
        "Ports": "; ".join(f"{role}: {port}" for role, port in port_roles(target.mapping).items()),
    }


def dump_setup(target: Dumped) -> Setup:
    return {"Dump": f"{target.path}, read as {target.form}", "Tolerance": str(target.tolerance)}


def port_roles(mapping: Mapping) -> Setup:
    low = {"rst_n", *(role for role, bits in mapping.roles.items() if bits[0].inverted)} - {"rst"}
    roles = {
        role: port + ", active low" * (role in low) for role, port in mapping.described().items()
    }
    others = {
        "tied": ", ".join(f"{bits}={value}" for bits, value in mapping.ties.items()),
        "not checked": ", ".join(mapping.unchecked),
    }
    return roles | {name: text for name, text in others.items() if text}


def module_latency(totals: Verdict) -> str:
    if totals.latency is None:
        return "unknown"
    lines = f"{counted(totals.latency_lines, 'line')} and " if totals.latency_lines else ""
    return lines + counted(totals.latency, "clock")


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
