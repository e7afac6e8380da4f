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
    from ..hardware.circuit import open_bench
    from ..hardware.simulated import Simulated
    from ..ip.timing import latency_of
    from ..report.setup import circuit_setup
    from ..report.stale import discard
    from ..sim.bench import Bench, check_frame
    from .comparing import REPORT, Comparing

    if args.design == "camera":
        from . import screen

        return screen.run(args)
    discard([args.out / REPORT], args.inputs)
    refuse_choices(vars(args), Wiring.__annotations__, args.design)
    pipeline, circuit = options.detector(args), options.circuit_options(args)
    check = partial(check_frame, pipeline, circuit)
    others = [_TRACE] if args.trace else []
    batch = Comparing(
        args.inputs, args.out, pipeline, others, args.frames, args.fps, args.nir, check, args.force
    )
    if batch.is_empty:
        return batch.nothing()

    simulator = simulation.simulator(args)
    trace = args.out / _TRACE if args.trace else None
    # A waveform is one circuit's, and seeded stalls must not depend on the number of cores.
    copies = batch.most_circuits if simulator == "compiled" and not (trace or args.stalls) else 1
    with ExitStack() as stack:
        bench = stack.enter_context(open_bench(pipeline, circuit, simulator, args.stalls, trace))
        copy = partial(Bench, pipeline, circuit, simulator, design=bench.design)
        benches = [bench, *(stack.enter_context(copy()) for _ in range(copies - 1))]
        batch.run([Simulated(each) for each in benches])

    setup = circuit_setup(pipeline, bench.options, bench.simulator, bench.stalls)
    setup["Latency"] = str(latency_of(bench.design))
    verdict = simulation.verdict(batch.totals, pipeline.name, simulator)
    outcome = batch.conclude(verdict, "compare", setup)
    if not trace:
        return outcome
    figures = outcome.figures | {"trace": str(trace)}
    return replace(outcome, figures=figures, lines=[*outcome.lines, f"Waveform: {trace}"])
