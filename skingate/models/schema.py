"""Checks TOML against a msgspec schema, and words each fault for the file's author.

Every command loads a model, and msgspec imports in a tenth of the time that pydantic takes.
"""

import math
import re
import tomllib
from collections.abc import Callable, Collection
from types import NoneType
from typing import Annotated, Any, ClassVar, get_args

from msgspec import NODEFAULT, Meta, Struct, ValidationError, convert, defstruct, inspect
from msgspec.structs import asdict

from ..support.errors import InputError

Number = Annotated[float, Meta(gt=-1e12, lt=1e12)]
_SMALLEST = 1e-24  # dividing by less could overflow
# tomllib's time and memory grow with the square of a key's parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+){32}""")
_KINDS: dict[type, tuple[str, str]] = {
    inspect.StrType: ("text in quotes", "texts in quotes"),
    inspect.IntType: ("a whole number", "whole numbers"),
    inspect.FloatType: ("a number", "numbers"),
    inspect.StructType: ("a [table]", "tables"),
}


class _Section(Struct, forbid_unknown_fields=True, dict=True):
    build: ClassVar[Callable[..., Any]]

    def __post_init__(self) -> None:
        # Building here lets msgspec add the place in the file to a constructor's errors too.
        keys = {key: _built(each) for key, each in asdict(self).items() if each is not None}
        vars(self)["built"] = type(self).build(**keys)


def section(build: Callable[..., Any], **keys: Any) -> Any:
    """A TOML table that reads as `build(**keys)`. A key of type `X | None` may be left out."""
    fields = [(k, t, None if NoneType in get_args(t) else NODEFAULT) for k, t in keys.items()]
    return defstruct("Section", fields, bases=(_Section,), namespace={"build": build}, kw_only=True)


def list_of(item: Any, most: int) -> Any:
    return Annotated[tuple[item, ...], Meta(max_length=most)]


def only_one(noun: str, choices: Collection[str], keys: Collection[str]) -> str:
    if len(given := [key for key in choices if key in keys]) != 1:
        raise InputError(f"a {noun} has exactly one of {', '.join(choices)}")
    return given[0]


def parse(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise InputError("a key has too many dotted parts")
    try:
        return tomllib.loads(text, parse_float=_float)
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None
    except tomllib.TOMLDecodeError as fault:
        # Escaped, the line shows the curly quotes and no-break spaces of text pasted from a page.
        number = re.search(r"at line (\d+)", str(fault))
        line = ": " + ascii(text.split("\n")[int(number[1]) - 1][:60]) if number else ""
        raise InputError(f"not valid TOML: {fault}{line}") from None


def read(table: dict[str, Any], schema: Any) -> Any:
    try:
        # Inside a tuple every fault ends in a path, so no key's name can be mistaken for one.
        return convert([table], tuple[schema])[0].built
    except ValidationError as error:
        fault, _, path = str(error).rpartition(" - at `$[0]")
        if error.__cause__ is None:
            fault = _reworded(fault, re.findall(r"\.(\w+)", path), schema)
        elif not isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        item = re.search(r"(feature|layer)s\[(\d+)", path)
        raise InputError(f"{item[1]} {int(item[2]) + 1}: {fault}" if item else fault) from None


def _built(value: Any) -> Any:
    return tuple(map(_built, value)) if isinstance(value, tuple) else getattr(value, "built", value)


def _float(text: str) -> float:
    """A tiny number becomes NaN, which `Number` refuses as out of range."""
    return math.nan if 0 < abs(value := float(text)) <= _SMALLEST else value


def _reworded(fault: str, path: list[str], schema: Any) -> str:
    kind: Any = inspect.type_info(schema)
    for step in path:
        kind = _fields(kind)[step]
    if field := re.fullmatch(r"Object (contains|missing) \w+ field `(.*)`", fault, re.S):
        key = ".".join([*path, field[2]])
        if field[1] == "missing":
            return f"the key {key!r} is missing"
        return f"unknown key {key!r}; known here: {', '.join(_fields(kind))}"
    key = ".".join(path)
    if "length <=" in fault:
        return f"{key!r} may have {kind.max_length:,} items"
    if re.search("` [<>]|out of range", fault):
        return f"{key!r} is out of range"
    return f"{key!r} must be {_wanted(kind)}"


def _fields(kind: Any) -> dict[str, Any]:
    """The types in a table or a list of tables. Of `X | None`, only X can stand in TOML."""
    fields = getattr(kind, "item_type", kind).fields
    return {each.name: getattr(each.type, "types", [each.type])[0] for each in fields}


def _wanted(kind: Any, plural: bool = False) -> str:
    match kind:
        case inspect.TupleType(items):
            return f"{'lists of ' * plural}{len(items)} {_wanted(items[0], True)}"
        case inspect.VarTupleType(item):
            return f"a list of {_wanted(item, True)}"
    return _KINDS[type(kind)][plural]
