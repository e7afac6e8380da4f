"""What a command hands back, and how it speaks."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ..support.text import counted, printable

_MOST_NAMED = 3


class Status(IntEnum):
    DONE = 0
    FAILED = 1  # hardware and software differ, or timing is missed
    REFUSED = 2  # bad input or a missing tool
    INTERRUPTED = 130


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, Any]  # printed with --json
    lines: list[str]  # printed without it
    status: Status = Status.DONE


def concluded(outcome: Outcome, errors: list[str], skipped: Sequence[object]) -> Outcome:
    """With the inputs that a batch refused, and the files that it passed over."""
    names, lines = list(map(str, skipped)), outcome.lines
    if names:
        named = ", ".join(names[:_MOST_NAMED] + ["..."] * (len(names) > _MOST_NAMED))
        lines = [f"Skipped {counted(len(names), 'other file')}: {named}", *lines]
    figures = outcome.figures | {"errors": errors, "skipped": names}
    return Outcome(figures, lines, Status.REFUSED if errors else outcome.status)


def complain(message: str) -> None:
    from tqdm import tqdm

    with suppress(OSError):  # a log on a full disk must not turn status 2 into 1
        tqdm.write(f"skingate: {printable(message)}", file=sys.stderr)  # steps around any bar


def say(text: str) -> bool:
    """Write to standard output, and tell whether it is still read: `| head` soon has enough."""
    try:
        print(text, end="\n" if text else "", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit
        if isinstance(error, BrokenPipeError):
            return False
        raise OSError(error.errno, error.strerror, "standard output") from None
    return True


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
