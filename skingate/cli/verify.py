"""Check the circuit against software on all colours or, with stages or a network, random frames."""

import argparse

from . import options, simulation
from .outcome import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_detector(parser)
    options.add_circuit(parser)
    simulation.add_simulation(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..hardware.verification import verify_circuit

    pipeline, circuit = options.detector_and_circuit(args)
    simulator = simulation.simulator(args)
    result = verify_circuit(pipeline, circuit, simulator, args.stalls)
    return simulation.verdict(result, pipeline.name, simulator)
