# amaranth: UnusedElaboratable=no
"""A detector's circuit, from Python. Amaranth loads only in the calls that need it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from ..boards.designs import Choices, Wiring, camera_options, refuse_choices
from ..golden import Pipeline
from ..software.detector import DEFAULT_MODEL, Model, load_model
from ..support.errors import InputError
from ..support.frames import Order, Picture, as_rgb
from ..support.totals import Totals
from .comparison import Comparison
from .screening import CameraTarget, fitted, refuse_others
from .simulated import Simulated
from .unused import refuse_for_dump, warn_for_dut
from .verification import verify_circuit

if TYPE_CHECKING:
    from ..boards import Board, Build
    from ..hdl import Options
    from .dut import Dut, DutTarget

File = str | os.PathLike[str]


def compare(
    picture: Picture,
    model: Model = DEFAULT_MODEL,
    *,
    order: Order | None = None,
    input: str | None = None,
    previous_frame: bool = False,
    simulator: str | None = None,
    stalls: bool = False,
    trace: str | os.PathLike[str] | None = None,
    design: str = "core",
    dut: Dut | File | Sequence[File] | None = None,
    against: File | None = None,
    tolerance: int = 0,
    **circuit: Any,
) -> Comparison:
    """Run a picture through the simulated circuit, and hold each cycle against software.

    With a `timing`, the picture is fitted to that raster. With the design "camera", a camera shows
    it to the ULX3S design, whose screen is compared. A `dut` is your own module, which takes
    the circuit's place; so does the file `against`, with the results that some hardware gave.
    """
    pipeline, rgb = (
        load_model(model, input=input, previous_frame=previous_frame),
        as_rgb(picture, order),
    )
    wiring = {name: circuit.pop(name) for name in Wiring.__annotations__ if name in circuit}
    if (dut and against) or (tolerance and not (dut or against)):
        raise InputError("give dut or against, not both; tolerance is only for those")
    if design == "camera":
        refuse_others(
            simulator, circuit | {"stalls": stalls, "trace": trace, "dut": dut or against}
        )
        camera = camera_options(cast(Wiring, wiring), pipeline.input)
        return CameraTarget(pipeline, camera, circuit.get("family")).compare(rgb)
    if design != "core":
        raise InputError(f"unknown design {design!r}: choose from core, camera")
    refuse_choices(wiring, wiring, design)

    from ..sim.bench import Bench, frame_check

    options = circuit_options(pipeline, stalls, **circuit)
    if dut:
        warn_for_dut(circuit)
        target = _dut_target(dut, pipeline, options, simulator, stalls, tolerance, trace)
        return target.compare(fitted(rgb, target.size))
    if against:
        from .dumped import Dumped

        refuse_for_dump(circuit | {"sim": simulator, "stalls": stalls, "trace": trace})
        dumped = Dumped(Path(against), pipeline, options.output, tolerance)
        return dumped.compare(fitted(rgb, options.size))
    rgb = fitted(rgb, options.mode.size) if options.mode else rgb
    frame_check(pipeline, options)(rgb.shape[1], rgb.shape[0])
    with Bench(pipeline, options, simulator, stalls, trace=Path(trace) if trace else None) as bench:
        return Simulated(bench).compare(rgb)


def verify(
    model: Model = DEFAULT_MODEL,
    *,
    input: str | None = None,
    previous_frame: bool = False,
    simulator: str | None = None,
    stalls: bool = False,
    dut: Dut | File | Sequence[File] | None = None,
    tolerance: int = 0,
    **circuit: Any,
) -> Totals:
    """Send all 16,777,216 colours through the circuit; where neighbours matter, random frames.

    With a `dut`, the result also has `latency`, `max_error` and `diagnosis`.
    """
    pipeline = load_model(model, input=input, previous_frame=previous_frame)
    options = circuit_options(pipeline, stalls, **circuit)
    if dut:
        warn_for_dut(circuit)
        return _dut_target(dut, pipeline, options, simulator, stalls, tolerance).verify()
    if tolerance:
        raise InputError("tolerance is for a dut: our own circuits are exact")
    return verify_circuit(pipeline, options, simulator, stalls)


def export(
    model: Model = DEFAULT_MODEL,
    *,
    input: str | None = None,
    previous_frame: bool = False,
    **circuit: Any,
) -> str:
    """The circuit as Verilog text."""
    from ..ip import Bundle

    pipeline = load_model(model, input=input, previous_frame=previous_frame)
    return Bundle(pipeline, circuit_options(pipeline, **circuit)).verilog()


def build(
    model: Model = DEFAULT_MODEL,
    *,
    board: str | Board,
    out: str | os.PathLike[str] = "out",
    previous_frame: bool = False,
    **choices: Unpack[Choices],
) -> Build:
    """Build a bitstream in the folder `out`. The result's `timing_met` says if it is usable."""
    from .. import boards

    pipeline = load_model(model, previous_frame=previous_frame)
    return boards.build(pipeline, board, Path(out), **choices)


def _dut_target(
    dut: Dut | File | Sequence[File],
    pipeline: Pipeline,
    options: Options,
    simulator: str | None,
    stalls: bool,
    tolerance: int,
    trace: File | None = None,
) -> DutTarget:
    from .dut import Dut, DutTarget

    dut = dut if isinstance(dut, Dut) else Dut(dut)
    return DutTarget(
        dut, pipeline, options, simulator, stalls, tolerance, Path(trace) if trace else None
    )


def circuit_options(pipeline: Pipeline, stalls: bool = False, /, **given: Any) -> Options:
    """`Options` from its fields as a user gives them, where None leaves the choice to us."""
    from ..hdl import Options
    from ..hdl.compatibility import default_output

    # `bare` cannot be stalled at its output, so it is not the one that stalls are meant for.
    interface = "video" if given.get("timing") else "stream" if stalls else "bare"
    chosen: dict[str, Any] = {"interface": interface, "output": default_output(pipeline)}
    return Options(**chosen | {name: value for name, value in given.items() if value is not None})
