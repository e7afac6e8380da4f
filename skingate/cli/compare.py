"""Run pictures and videos through the simulated circuit, and check it against software."""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from . import camera, options, simulation
from .outcome import Outcome

_TRACE = "trace.vcd"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_nir(parser)
    options.add_out(parser)
    parser.add_argument("--trace", action="store_true", help=f"save the waveform as {_TRACE}")
    parser.add_argument(
        "--design",
        choices=("core", "camera"),
        default="core",
        help="camera plays a photo to the whole ULX3S design, and saves its screen (default: core)",
    )
    options.add_detector(parser)
    options.add_circuit(parser)
    simulation.add_simulation(parser)
    camera.add_camera(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..boards.designs import Wiring, refuse_choices
    from ..hardware.simulated import Simulated
    from ..ip.timing import latency_of
    from ..report.setup import circuit_setup
    from ..report.stale import discard
    from ..sim import Bench
    from ..sim.bench import frame_check
    from .comparing import REPORT, Comparing
    from .inputs import any_size

    if args.design == "camera":
        from . import screen

        return screen.run(args)
    discard([args.out / REPORT], args.inputs)
    refuse_choices(vars(args), Wiring.__annotations__, args.design)
    pipeline, circuit = options.detector_and_circuit(args)
    check = frame_check(pipeline, circuit)
    batch = Comparing(
        args.inputs,
        args.out,
        pipeline,
        others=[_TRACE] if args.trace else [],
        most_frames=args.frames,
        rate=args.fps,
        nir=args.nir,
        check=any_size if circuit.mode else check,
        size=circuit.mode.size if circuit.mode else None,
        force=args.force,
    )
    if batch.is_empty:
        return batch.nothing()

    simulator = simulation.simulator(args)
    trace = args.out / _TRACE if args.trace else None
    # A waveform is one circuit's, and seeded stalls must not depend on the number of cores.
    copies = batch.most_circuits if simulator == "compiled" and not (trace or args.stalls) else 1
    with ExitStack() as stack:
        opened = partial(Bench, pipeline, circuit, simulator, args.stalls, trace=trace)
        bench = stack.enter_context(opened())
        benches = [
            bench,
            *(stack.enter_context(opened(design=bench.design)) for _ in range(1, copies)),
        ]
        batch.run([Simulated(each) for each in benches])

    setup = circuit_setup(pipeline, bench.options, bench.simulator, bench.stalls)
    setup["Latency"] = latency_of(bench.chain)
    verdict = simulation.verdict(batch.totals, pipeline.name, simulator)
    outcome = batch.conclude(verdict, "compare", setup)
    if not trace:
        return outcome
    figures = outcome.figures | {"trace": str(trace)}
    return replace(outcome, figures=figures, lines=[*outcome.lines, f"Waveform: {trace}"])
