"""Options' values, from the text that is typed."""

import argparse
import os
import re
from fractions import Fraction
from pathlib import Path

from ..support.errors import InputError


def triple(text: str) -> tuple[float, ...]:
    """Read three numbers as they are typed in a shell or copied out of a script."""
    numbers = re.split(r"\s*,\s*|\s+", text.strip("()[] \t"))
    number = r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+"
    if len(numbers) != 3 or not all(re.fullmatch(number, each) for each in numbers):
        raise InputError(f"--in-range takes three numbers, such as 0,133,77, not {text!r}")
    return tuple(map(float, numbers))


def size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch("([0-9]{1,9})[xX]([0-9]{1,9})", text)):
        raise argparse.ArgumentTypeError(f"give a size such as 1920x1080, not {text!r}")
    return int(found[1]), int(found[2])


def path(text: str) -> Path:
    if not text:  # an unset shell variable, which Path would take for the current folder
        raise argparse.ArgumentTypeError("the name is empty")
    return Path(text)


def pair(text: str) -> tuple[str, str]:
    name, _, value = (each.strip() for each in text.partition("="))
    if not (name and value):
        raise argparse.ArgumentTypeError(f"give a name, = and a value, not {text!r}")
    return name, value


def frame_count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,14}", text):
        raise argparse.ArgumentTypeError(f"give a whole number above 0, not {text!r}")
    return int(text)


def rate(text: str) -> Fraction:
    is_number = re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6}|/[1-9][0-9]{0,5})?", text)
    if not is_number or not 0.01 <= Fraction(text) <= 1000:
        raise argparse.ArgumentTypeError(
            f"give a rate from 0.01 to 1000, such as 30 or 30000/1001, not {text!r}"
        )
    return Fraction(text).limit_denominator(1001)


def corner(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch("([0-9]{1,9}),([0-9]{1,9})", text)):
        raise argparse.ArgumentTypeError(f"give a corner such as 192,144, not {text!r}")
    return int(found[1]), int(found[2])


def weighted(text: str) -> tuple[str, float | None]:
    """NAME or NAME:WEIGHT. A file or folder that has the whole text as its name is no pair."""
    found = None if os.path.exists(text) else re.fullmatch(r"(.+):(-?[0-9]*\.?[0-9]+)", text)
    return (found[1], float(found[2])) if found else (text, None)


def shape(text: str) -> Path:
    if not text.lower().endswith(".toml"):
        raise argparse.ArgumentTypeError(
            f"a shape is a .toml file, not {text!r}: put data sets first"
        )
    return Path(text)


def member(text: str) -> tuple[str, float]:
    name, weight = weighted(text)
    return name, 1.0 if weight is None else weight


def bits(text: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,9}) ?([kKM]?)(?:bits?)?", text)):
        raise argparse.ArgumentTypeError(f"give bits, such as 64k or 1M, not {text!r}")
    return int(found[1]) << {"": 0, "k": 10, "K": 10, "M": 20}[found[2]]


def label(text: str) -> int | tuple[int, ...] | str:
    if re.fullmatch("[0-9]{1,3}(, *[0-9]{1,3}){2}", text):
        return tuple(map(int, text.split(",")))
    return int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text
