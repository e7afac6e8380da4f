"""A detector's circuit, from Python. Amaranth loads only in the calls that need it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

from ..boards.designs import Choices, Wiring, camera_options, refuse_choices
from ..golden import Pipeline, all_colours
from ..software.detector import DEFAULT_MODEL, Model, load_model
from ..support.errors import InputError
from ..support.frames import Order, Picture, as_rgb
from ..support.pictures import check_size
from ..support.totals import Totals
from .comparison import Comparison
from .simulated import Simulated

if TYPE_CHECKING:
    from ..boards import Board, Build
    from ..hdl import Options
    from ..sim import Bench


class Circuit(TypedDict, total=False):
    """The keywords that shape a circuit, as the command line's options of the same names do."""

    interface: str | None
    output: str | None
    lanes: int
    tunable: bool
    size: tuple[int, int] | None
    max_size: tuple[int, int] | None
    family: str | None
    name: str


class Compared(Circuit, Wiring):
    """The keywords of `compare`."""


def compare(
    picture: Picture,
    model: Model = DEFAULT_MODEL,
    *,
    order: Order | None = None,
    input: str | None = None,
    simulator: str | None = None,
    stalls: bool = False,
    trace: str | os.PathLike[str] | None = None,
    design: str = "core",
    **circuit: Unpack[Compared],
) -> Comparison:
    """Run a picture through the simulated circuit, and hold each cycle against software.

    With the design "camera", a camera shows it to the ULX3S design, whose screen is compared.
    """
    pipeline, rgb = load_model(model, input=input), as_rgb(picture, order)
    core = cast(Circuit, {k: v for k, v in circuit.items() if k not in Wiring.__annotations__})
    if design == "camera":
        from .screening import CameraTarget, refuse_others

        refuse_others(simulator, {**core, "stalls": stalls, "trace": trace})
        return CameraTarget(pipeline, camera_options(circuit), core.get("family")).compare(rgb)
    if design != "core":
        raise InputError(f"unknown design {design!r}: choose from core, camera")
    refuse_choices(circuit, Wiring.__annotations__, design)
    options = circuit_options(core, stalls, pipeline)
    options.check_frame(rgb.shape[1], rgb.shape[0])  # before any circuit is built
    with open_bench(pipeline, options, simulator, stalls, trace) as bench:
        return Simulated(bench).compare(rgb)


def verify(
    model: Model = DEFAULT_MODEL,
    *,
    input: str | None = None,
    simulator: str | None = None,
    stalls: bool = False,
    **circuit: Unpack[Circuit],
) -> Totals:
    """Send all 16,777,216 colours through the circuit; where neighbours matter, random frames."""
    from ..sim.traffic import random_frames

    pipeline = load_model(model, input=input)
    options = circuit_options(circuit, stalls, pipeline)
    if pipeline.is_per_pixel:
        options.check_frame(4096, 4096)  # before any circuit is built
    elif options.size:
        check_size(*options.size)
    with open_bench(pipeline, options, simulator, stalls) as bench:
        frames = (
            [all_colours()] if pipeline.is_per_pixel else random_frames(pipeline, bench.options)
        )
        bench.send(*frames)
    return bench.result


def export(
    model: Model = DEFAULT_MODEL, *, input: str | None = None, **circuit: Unpack[Circuit]
) -> str:
    """The circuit as Verilog text."""
    from ..ip import Bundle

    pipeline = load_model(model, input=input)
    return Bundle(pipeline, circuit_options(circuit, pipeline=pipeline)).verilog()


def build(
    model: Model = DEFAULT_MODEL,
    *,
    board: "str | Board",
    out: str | os.PathLike[str] = "out",
    **choices: Unpack[Choices],
) -> "Build":
    """Build a bitstream in the folder `out`. The result's `timing_met` says if it is usable."""
    from .. import boards

    return boards.build(load_model(model), board, Path(out), **choices)


def circuit_options(
    circuit: Circuit, stalls: bool = False, pipeline: Pipeline | None = None
) -> "Options":
    """Fills in the interface, and the output that shows all of `pipeline`'s stages."""
    from ..hdl import Options
    from ..hdl.compatibility import default_output

    # `bare` cannot be stalled at its output, so it is not the one that stalls are meant for.
    interface = circuit.get("interface") or ("stream" if stalls else "bare")
    output = circuit.get("output") or (default_output(pipeline) if pipeline else "mask")
    chosen: dict[str, Any] = {**circuit, "interface": interface, "output": output}
    return Options(**chosen)


def open_bench(
    pipeline: Pipeline,
    options: "Options",
    simulator: str | None,
    stalls: bool,
    trace: str | os.PathLike[str] | None = None,
) -> "Bench":
    from ..sim import Bench

    return Bench(pipeline, options, simulator, stalls=stalls, trace=Path(trace) if trace else None)
