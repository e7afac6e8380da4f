"""A frame of results as a simulator or a board wrote it: text, raw bytes or a picture."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..golden.stages import Planes
from ..support.errors import InputError
from ..support.pictures import PICTURE_ENDINGS, opened, read_with_doubt
from .stimulus import word_layout

_RAW_ENDINGS = (".raw", ".yuv", ".rgb")
_LOSSY = ("JPEG", "MPO", "AVIF")
_MOST_BYTES = 128  # for a pixel
_WHITES = (1, 0xFF, 0xFFF, 0xFFFF, 0xFFFFFF)
_RADIXES = {16: "hex", 10: "decimal", 2: "binary"}
_LONGEST = 32  # digits
_UNKNOWN = 1 << 40
_DIGITS = np.full(256, 99, np.uint8)
_DIGITS[list(b"0123456789abcdef")], _DIGITS[list(b"xzuw")], _DIGITS[0] = range(16), 20, 21
_NOT_DATA = re.compile(
    r"(?://|--).*|/\*(?s:.*?)\*/|@\w+|\b0x(?=[0-9a-f])|\d*'[hdb]|\bx(?=\")|\"|_|\x1a"
)
_HEADER = re.compile(
    r"(?:(?!\W*\d)(?=.*[g-tvy\x80-\uffff]).*\n|[^\w\n]*\n)*"
)  # words, or no number


@dataclass(frozen=True, eq=False)
class Dump:
    """`form` says how the file was read. `unknown` marks the pixels that hold X, Z or U."""

    form: str
    fields: Planes
    unknown: np.ndarray


def read_dump(path: Path, layout: dict[str, int], expected: Planes) -> Dump:
    """Where a file reads both as hex and as decimal, say, the nearer to golden is taken."""
    shape = next(iter(expected.values())).shape
    try:
        dumps, causes = [], []
        for form, values in _readings(path, shape, list(layout)):
            try:
                dumps.append(_dump(form, values, word_layout(layout), shape))
            except InputError as error:
                causes.append(error)
        if not dumps:
            raise causes[-1]
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None

    def distance(dump: Dump) -> int:
        return sum(int(np.abs(dump.fields[n].astype(np.int16) - expected[n]).sum()) for n in layout)

    return min(dumps, key=distance)


def _readings(
    path: Path, shape: tuple[int, ...], names: list[str]
) -> Iterator[tuple[str, np.ndarray]]:
    """Each is a row of values, a pixel's together."""
    if not path.is_file():
        raise InputError("not a file" if path.exists() else "no such file")
    pixels, fields, size = shape[0] * shape[1], len(names), path.stat().st_size
    if path.suffix.lower() in PICTURE_ENDINGS:
        yield "a picture", _picture(path, shape).ravel()
    elif size > _MOST_BYTES * pixels + (1 << 16):
        raise InputError(f"it has {size:,} bytes, which is far too many for {pixels:,} pixels")
    elif size == pixels * fields or path.suffix.lower() in _RAW_ENDINGS or _is_binary(path):
        values = np.fromfile(path, np.uint8)
        if size == pixels * fields and fields > 1:
            yield "raw bytes, plane by plane", values.reshape(fields, -1).T.ravel()
        yield "raw bytes", values
    else:
        yield from _numbers(path.read_bytes(), names, pixels)


def _is_binary(path: Path) -> bool:
    """Text has ASCII or UTF-8, or as Windows writes it, starts with the mark of UTF-16."""
    content = path.read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return not is_wide and bool(re.search(rb"[\0-\x08\xff]", content))


def _picture(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with opened(path) as image:
        if image.format in _LOSSY:
            raise InputError("its format changes pixels: save the dump as PNG, BMP or PPM")
        if image.size != shape[::-1]:
            raise InputError(
                "it is {}x{}, and the picture is {}x{}".format(*image.size, *shape[::-1])
            )
    return read_with_doubt(path)[0]


def _numbers(content: bytes, names: list[str], pixels: int) -> Iterator[tuple[str, np.ndarray]]:
    text = content.decode(json.detect_encoding(content), "replace").lower()
    text = re.sub(r"\r\n?", "\n", text) + "\n"
    text = _NOT_DATA.sub(lambda found: "\n" * found[0].count("\n"), text)
    start = len(text) - len(_HEADER.sub("", text, count=1))
    if names == ["skin"] and re.fullmatch(
        f"[01xzu]{{{pixels}}}", bits := re.sub(r"\s", "", text[start:])
    ):
        text, start = " ".join(bits), 0  # as rows of digits
    if odd := re.compile(rf"[^0-9a-fxzuw\s,;#]|\w{{{_LONGEST + 1}}}").search(text, start):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(
            f"line {line:,} has {odd[0]!r}, and a dump has only whole numbers from 0 up"
        )
    columns: dict[int, list[np.ndarray]] = {radix: [np.zeros(0, np.int64)] for radix in _RADIXES}
    for chunk in re.compile(r"(?s).{1,1000000}\w*").finditer(text, start):  # so memory stays flat
        if not (words := re.findall(r"\w+", chunk[0])):
            continue
        digits = _DIGITS[np.array(words, "S").view(np.uint8)].reshape(len(words), -1)
        highest = digits.max(where=digits < 16, initial=0)
        columns = {r: [*each, _values(digits, r)] for r, each in columns.items() if highest < r}
    titles = re.findall("[a-z]+", text[:start].strip().rpartition("\n")[2])
    order = list(map(titles.index, names)) if sorted(titles) == sorted(names) else None
    for radix in sorted(columns, key=(2, 16, 10).index):
        values = np.concatenate(columns[radix])
        if order and len(values) == pixels * len(names):
            values = values.reshape(pixels, -1)[:, order].ravel()
        yield f"{_RADIXES[radix]} text", values


def _values(digits: np.ndarray, radix: int) -> np.ndarray:
    values = np.zeros(len(digits), np.int64)
    for column in digits.T:
        values = np.where(column == 21, values, np.minimum(values * radix + column, _UNKNOWN - 1))
    return np.where((digits == 20).any(1), _UNKNOWN, values)


def _dump(form: str, values: np.ndarray, layout: dict[str, int], shape: tuple[int, ...]) -> Dump:
    pixels, is_mask = shape[0] * shape[1], layout.keys() == {"skin"}
    is_grey = len(layout) == 1 and len(values) == 3 * pixels
    is_packed = len(values) == pixels and form.endswith("text")
    if not (len(values) == pixels * len(layout) or is_grey or is_packed):
        raise _miscounted(len(values), shape, len(layout))
    rows = values.reshape(*shape, -1).astype(np.int64)
    unknown = (rows == _UNKNOWN).any(2)
    rows[unknown] = 0
    if is_grey and (rows != rows[..., :1]).any():
        raise InputError("it has three values for each pixel, and this model gives one")
    if rows.shape[2] < len(layout):
        _check_range(rows, sum(layout.values()))
        rows = rows >> np.arange(8 * len(layout) - 8, -1, -8) & 255
    fields = dict(zip(layout, np.moveaxis(rows, 2, 0), strict=False))
    if "skin" in fields:
        levels = np.unique(fields["skin"][fields["skin"] > 0]).tolist()
        if len(levels) > 1 or (levels and levels[0] not in _WHITES):
            shown = ", ".join(map(str, levels[:4]))
            hint = ": for a score, give --output score" * is_mask
            raise InputError(f"a mask is 0 and 1, or 0 and 255, and this one has {shown}{hint}")
        fields["skin"] = fields["skin"] > 0
    for each in fields.values():
        _check_range(each, 8)
    return Dump(form, {name: each.astype(np.uint8) for name, each in fields.items()}, unknown)


def _check_range(values: np.ndarray, bits: int) -> None:
    if (highest := int(values.max())) >> bits:
        raise InputError(f"it has the value {highest:,}, which does not fit {bits} bits")


def _miscounted(count: int, shape: tuple[int, ...], fields: int) -> InputError:
    height, width = shape
    cropped = (count == (width - by) * (height - by) for by in range(2, min(*shape, 30), 2))
    cause = (
        "it seems to lack the frame's borders, which golden keeps"
        if any(cropped)
        else f"write one{f' or {fields}' * (fields > 1)} for each pixel, only while the output is "
        "valid, and until the last has come out"
    )
    return InputError(
        f"it has {count:,} values, and {width}x{height} is {width * height:,} pixels: {cause}"
    )
