"""Run pictures and videos through the simulated circuit, and check it against software."""

import argparse
from contextlib import ExitStack

from ..support.errors import InputError
from . import camera, dut, options, simulation, values
from .outcome import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_nir(parser)
    options.add_out(parser)
    parser.add_argument("--trace", action="store_true", help="save the waveform as trace.vcd")
    parser.add_argument(
        "--design",
        choices=("core", "camera"),
        default="core",
        help="camera plays a photo to the whole ULX3S design, and saves its screen (default: core)",
    )
    options.add_detector(parser)
    dut.add_dut(parser).add_argument(
        "--against",
        type=values.path,
        metavar="FILE",
        help="check this dump of one picture's results: hex or decimal text, raw bytes or an image",
    )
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
    from .comparing import REPORT, TRACE, batch_of, with_trace
    from .inputs import any_size

    if args.design == "camera":
        dut.refuse_strays(args)
        if args.dut or args.against:
            raise InputError("--design camera is skingate's own, so it takes no --dut or --against")
        from . import screen

        return screen.run(args)
    discard([args.out / REPORT], args.inputs)
    refuse_choices(vars(args), Wiring.__annotations__, args.design)
    dut.refuse_strays(args)
    if args.dut or args.against:
        from . import compare_others

        return compare_others.run_module(args) if args.dut else compare_others.run_dump(args)
    pipeline, circuit = options.detector_and_circuit(args)
    check, mode = frame_check(pipeline, circuit), circuit.mode
    batch = batch_of(args, pipeline, any_size if mode else check, mode.size if mode else None)
    if batch.is_empty:
        return batch.nothing()

    simulator = simulation.simulator(args)
    trace = args.out / TRACE if args.trace else None
    # A waveform is one circuit's, and seeded stalls must not depend on the number of cores.
    copies = batch.most_circuits if simulator == "compiled" and not (trace or args.stalls) else 1
    with ExitStack() as stack:
        bench = stack.enter_context(Bench(pipeline, circuit, simulator, args.stalls, trace=trace))
        twins = (stack.enter_context(bench.twin()) for _ in range(1, copies))
        batch.run([Simulated(each) for each in (bench, *twins)])

    setup = circuit_setup(pipeline, bench.options, bench.simulator, bench.stalls)
    setup["Latency"] = latency_of(bench.chain)
    verdict = simulation.verdict(batch.totals, pipeline.name, simulator)
    return with_trace(batch.conclude(verdict, "compare", setup), trace)
