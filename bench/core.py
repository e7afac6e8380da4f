"""Prints one core's area and clock rate: python bench/core.py PART [the options of export]"""

import argparse

from fabric import PARTS, measure

from skingate.cli import options
from skingate.hardware.circuit import circuit_options
from skingate.hdl import top_level


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    options.add_detector(parser)
    options.add_circuit(parser)
    args = parser.parse_args()
    pipeline = options.detector(args)
    circuit = circuit_options(pipeline, **options.circuit(args))
    found = measure(top_level(pipeline, circuit), args.part)
    print(f"{found.cells:,} LUTs or cells, {found.rams} block RAMs, {found.mhz:.0f} MHz")


if __name__ == "__main__":
    main()
