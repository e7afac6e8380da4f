"""Prints one core's area and clock rate: python bench/core.py PART [the options of export]"""

import argparse

from fabric import PARTS, measure

from skingate.cli import options
from skingate.hdl import top_level


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    options.add_detector(parser)
    options.add_circuit(parser)
    args = parser.parse_args()
    found = measure(top_level(options.detector(args), options.circuit_options(args)), args.part)
    print(f"{found.cells:,} LUTs or cells, {found.rams} block RAMs, {found.mhz:.0f} MHz")


if __name__ == "__main__":
    main()
