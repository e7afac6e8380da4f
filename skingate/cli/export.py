"""Write the circuit as one Verilog file, with a testbench and a data sheet."""

import argparse

from . import options
from .outcome import Outcome, columns


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_out(parser)
    parser.add_argument(
        "--name", default="skingate", help="of the module and its files (default: skingate)"
    )
    options.add_detector(parser)
    options.add_circuit(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..ip import Bundle, file_names
    from ..ip.timing import latency_of
    from ..support.files import write_whole
    from ..support.ownership import protect

    pipeline, circuit = options.detector_and_circuit(args)
    protect([args.out / name for name in file_names(circuit)], args.force)
    bundle = Bundle(pipeline, circuit)
    paths = [write_whole(args.out / name, text) for name, text in bundle.files().items()]
    inputs = [port.name for port in bundle.ports if port.is_input]
    outputs = [port.name for port in bundle.ports if not port.is_input]
    figures = {
        "model": pipeline.name,
        "verilog": str(paths[0]),
        "files": list(map(str, paths)),
        "interface": circuit.interface,
        "previous_frame": pipeline.previous_frame,
        "latency": bundle.chain.latency,
        "latency_lines": bundle.chain.lines,
        "inputs": inputs,
        "outputs": outputs,
    }
    rows = [
        ("inputs", " ".join(inputs)),
        ("outputs", " ".join(outputs)),
        ("latency", latency_of(bundle.chain)),
        *([("fits", circuit.mode.name)] if circuit.mode else []),
        ("beside it", " ".join(path.name for path in paths[1:])),
    ]
    wrote = f"Wrote the {pipeline.name} circuit to {paths[0]}"
    return Outcome(figures, [wrote, *columns(rows, "  ")])
