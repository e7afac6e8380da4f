"""Pixel tables: a row holds one colour and its label."""

import csv
import functools
import io
import itertools
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer
import numpy as np

from ...support.errors import InputError
from .dataset import Dataset, Example, Label, Labelled

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".data", ".dat")

_ROLES = ("r", "g", "b", "label")
_UCI = ["b", "g", "r", "label"]
_NAMES = {"red": "r", "green": "g", "blue": "b"} | dict.fromkeys(
    ("class", "skin", "isskin", "target"), "label"
)
_SKIN = {"1", "skin", "true", "yes"}
_OTHER = {"0", "2", "-1", "nonskin", "notskin", "noskin", "other", "background", "false", "no"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?(e[-+]?\d+)?")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LEVELS = {str(level): level for level in range(256)}
_HEAD_LINES = 50  # a title, notes and a header lie within these

Row = tuple[int, list[str]]  # a line's number and its cells


def table_dataset(
    path: Path, columns: str | None, skin_labels: tuple[Label, ...], ignore: tuple[Label, ...]
) -> Dataset:
    ignored = {_word(str(label)) for label in ignore}
    try:
        text = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
        header, rows = _split_header(_rows(str(text or "")), named=bool(columns))
        roles = _roles(columns.split(",")) if columns else header or _UCI
        if roles is None:
            raise InputError(f"--columns names r, g, b and label once each, not {columns!r}")
        rgb, labels, numbers = _read(rows, roles, strict=roles is _UCI)
        names = numbers.keys() - ignored
        skin_names = _skin_names(names, skin_labels)
        skin = np.isin(labels, [numbers.get(name, -1) for name in skin_names])
        if roles is _UCI:
            _check_uci(rgb[skin], names)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    dropped = [numbers[name] for name in ignored & numbers.keys()]
    counted = ~np.isin(labels, dropped)[None] if dropped else None
    labelled = Labelled(rgb[None], skin[None], counted)
    order = ", ".join(role for role in roles if role in _ROLES)
    reading = f"{len(rgb):,} rows of {order}, where {' or '.join(skin_names)} is skin"
    return Dataset(str(path), (Example(path.name, lambda: labelled),), False, reading)


def _rows(text: str) -> Iterator[Row]:
    """The rows that hold anything, split by whichever delimiter finds the most numbers."""

    def split(delimiter: str, strict: bool = False) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        return ((reader.line_num, cells) for cells in reader if "".join(cells).strip())

    def numbers(delimiter: str) -> int:
        return sum(_numbers(cells) for _, cells in itertools.islice(split(delimiter), _HEAD_LINES))

    return split(max("\t;,| ", key=numbers), strict=True)


def _numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell.strip().lower())) for cell in cells)


def _split_header(rows: Iterator[Row], named: bool) -> tuple[list[str] | None, Iterator[Row]]:
    """Pass over any title. A row that is mostly numbers is data, even a faulty one."""
    above: list[str] = []
    for line, cells in itertools.islice(rows, _HEAD_LINES):
        words = cells[1:] if cells[0] == "#" else cells  # as numpy.savetxt writes it
        if header := _roles(words):
            return header, rows
        if _numbers(cells) >= 2 and 2 * _numbers(cells) >= sum(map(bool, cells)):
            if not named and _is_header(above, cells):
                raise InputError(
                    f"the header {','.join(above)!r} does not name R, G, B and one label: "
                    "if the table holds those, give their order, such as --columns r,g,b,label"
                )
            return None, itertools.chain([(line, cells)], rows)
        above = words
    raise InputError("not a pixel table, which is text with three colour values and a label a row")


def _is_header(above: list[str], data: list[str]) -> bool:
    """A spreadsheet pads a title with empty cells, and a header may leave a column unnamed."""
    names, values = (sum(bool(cell.strip()) for cell in row) for row in (above, data))
    return names == values or (names >= 3 and len(above) == len(data))


def _roles(cells: list[str]) -> list[str] | None:
    roles = [_NAMES.get(word, word) for word in map(_word, cells)]
    if "label" not in roles:  # beside a label, y is a position
        roles = ["label" if role == "y" else role for role in roles]
    named = [at for at, role in enumerate(roles) if role and role not in _ROLES]
    if "label" not in roles and len(named) == 1:
        roles[named[0]] = "label"
    return roles if all(roles.count(role) == 1 for role in _ROLES) else None


def _word(cell: str) -> str:
    """A cell in normal form: 1.0 is 1, Non-Skin is nonskin, and R (0-255) is r."""
    cell = cell.strip().casefold()
    if _NUMBER.fullmatch(cell):
        return f"{float(cell.replace(',', '.')):.15g}"
    return re.sub(r"\(.*\)|[\s_#-]", "", cell)


def _read(
    rows: Iterator[Row], roles: list[str], strict: bool
) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    """The colours, each one's label as a number, and what those numbers stand for."""
    *channels, label = map(roles.index, _ROLES)
    needed = max(*channels, label) + 1
    word = functools.cache(_word)
    colours, labels = bytearray(), array("i")
    names: dict[str, int] = {}
    for line, cells in rows:
        if len(cells) < needed or not word(cells[label]):
            raise InputError(f"line {line} lacks a colour value or its label")
        if strict and "".join(cells[needed:]).strip():
            raise InputError(f"line {line} has over four values: name them with --columns")
        for at in channels:
            if (level := _LEVELS.get(word(cells[at]))) is None:
                raise InputError(f"line {line}: {cells[at]!r} is not a whole number from 0 to 255")
            colours.append(level)
        labels.append(names.setdefault(word(cells[label]), len(names)))
    if not labels:
        raise InputError("the table has no rows")
    return np.frombuffer(colours, np.uint8).reshape(-1, 3), np.asarray(labels), names


def _skin_names(names: set[str], chosen: tuple[Label, ...]) -> list[str]:
    listed = ", ".join(sorted(names)[:5])
    if chosen:
        if not (held := names & {_word(str(label)) for label in chosen}):
            given = " or ".join(map(repr, chosen))
            raise InputError(f"no row has the label {given}; there are {listed}")
        return sorted(held)
    skin, other = names & _SKIN, names & _OTHER
    if len(skin) > 1 or len(other) > 1 or names != skin | other:
        raise InputError(f"the labels include {listed}: give --skin-label, and perhaps --ignore")
    return [min(skin, default="1")]


def _check_uci(skin: np.ndarray, names: set[str]) -> None:
    """Only a table that has UCI's labels, and skin that is redder than blue, has UCI's order."""
    red, _, blue = skin.sum(axis=0, dtype=np.int64)
    if not names <= {"1", "2"} or red < blue:
        raise InputError("the table has no header: give --columns r,g,b,label or b,g,r,label")
