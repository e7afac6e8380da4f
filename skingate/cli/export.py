"""Write the circuit as one Verilog file, with a testbench and a data sheet."""

import argparse
from dataclasses import replace

from . import options, values
from .outcome import Outcome, columns


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_out(parser)
    parser.add_argument(
        "--name", default="skingate", help="of the module and its files (default: skingate)"
    )
    parser.add_argument(
        "--stimulus",
        type=values.path,
        metavar="PICTURE",
        help="also write the picture and its expected results, for $readmemh and textio",
    )
    options.add_detector(parser)
    options.add_circuit(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..hardware.screening import fitted
    from ..ip import Bundle, file_names
    from ..ip.stimulus import is_listed, stimulus_files, stimulus_names
    from ..ip.timing import latency_of
    from ..support.files import write_whole
    from ..support.ownership import is_result, protect
    from ..support.pictures import read_rgb

    pipeline, circuit = options.detector_and_circuit(args)
    protect([args.out / name for name in file_names(circuit)], args.force)
    vectors = {}
    if args.stimulus:
        names = stimulus_names(circuit.name)
        protect(
            (args.out / each for each in names), args.force, lambda p: is_result(p) or is_listed(p)
        )
        rgb = read_rgb(args.stimulus)
        if size := circuit.mode.size if circuit.mode else circuit.size:
            rgb = fitted(rgb, size)
        elif not (pipeline.is_per_pixel or circuit.max_size):
            circuit = replace(circuit, size=(rgb.shape[1], rgb.shape[0]))
        circuit.check_frame(rgb.shape[1], rgb.shape[0])
        vectors = stimulus_files(pipeline, circuit.output, rgb, circuit.name)
    bundle = Bundle(pipeline, circuit)
    files = {name: text.encode() for name, text in bundle.files().items()} | vectors
    paths = [write_whole(args.out / name, content) for name, content in files.items()]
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
