"""The command line.

A command is a module with `configure(parser)` and `run(args)`; its docstring is its help.
Commands import numpy and Amaranth inside `run`, so that --help answers at once.
"""

import argparse
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..support.errors import InputError
from ..support.text import printable
from . import (
    boards,
    build,
    compare,
    detect,
    doctor,
    eval,
    export,
    label,
    models,
    run,
    train,
    verify,
)
from .failures import explain, told_warnings
from .outcome import Outcome, Status, complain, say

COMMANDS = (compare, detect, verify, export, build, run, label, train, eval, models, boards, doctor)
_REPORTS = {
    "compare": ["report.html"],
    "run": ["report.html"],
    "verify": ["report.html"],
    "eval": ["report.html", "report.json"],
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` tidies up as Ctrl-C does
        # Our products are small, and BLAS's idle threads spin on the cores that a batch needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow warns of odd metadata and of sizes that `pictures` judges for itself.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any file name, in any locale
    with told_warnings() as told:
        outcome = _attempt(argv)
    figures = outcome.figures | ({"warnings": told} if told else {})
    lines = [json.dumps(figures)] if "--json" in argv else map(printable, outcome.lines)
    try:
        say("\n".join(lines))
    except OSError as error:
        return _failure(str(explain(error))).status
    return outcome.status


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="skingate",
        description="Skin detection for FPGAs: a software model, a circuit that equals it, "
        "and a bitstream.",
        epilog="Start with: skingate compare photo.jpg",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(run=module.run)
    return parser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    try:
        return make_parser().parse_args(argv)
    except InputError:
        with suppress(InputError):  # --out itself may be what is wrong
            _discard_reports(argv)
        raise


def _discard_reports(argv: Sequence[str]) -> None:
    """A refused command line is a failed run too, so it leaves no old report."""
    lenient = _Parser(add_help=False, allow_abbrev=False)
    lenient.add_argument("--out", type=Path, default=Path("out"))
    lenient.add_argument("--design", default="core")
    args, rest = lenient.parse_known_args(argv[1:])
    names = _REPORTS.get(argv[0]) if argv else None
    if argv[:1] == ["verify"] and not any(each.startswith("--dut") for each in rest):
        return
    if names and args.design == "core" and {"--watch", "--self-test"}.isdisjoint(rest):
        from ..report.stale import discard

        discard((args.out / name for name in names), map(Path, rest))


def _attempt(argv: Sequence[str]) -> Outcome:
    try:
        args = _parse(argv)
        return args.run(args)
    except KeyboardInterrupt:
        return _failure("interrupted", Status.INTERRUPTED)
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        return _failure(message)


def _failure(message: str, status: Status = Status.REFUSED) -> Outcome:
    complain(message)
    # A circuit that was left half-made is no news, but Amaranth would warn of each of its parts.
    warnings.filterwarnings("ignore", message=".* created but never used")
    return Outcome({"error": message}, [], status)
