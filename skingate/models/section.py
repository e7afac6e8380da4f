"""A TOML table that checks each value as it is taken, and names any key that is left."""

import base64
import re
import tomllib
import zlib
from typing import Any

import numpy as np

from ..support.errors import InputError

_KINDS = {str: "text in quotes", int: "a whole number", dict: "a [table]", list: "a list"}
_LARGEST = 1e12
# tomllib's time and memory grow with the square of a key's parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+){32}""")


def parse(text: str) -> "Section":
    if _DEEP_KEY.search(text):
        raise InputError("a key has too many dotted parts")
    try:
        return Section(tomllib.loads(text))
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None
    except tomllib.TOMLDecodeError as fault:
        # Escaped, the line shows the curly quotes and no-break spaces of text pasted from a page.
        number = re.search(r"at line (\d+)", str(fault))
        line = ": " + ascii(text.split("\n")[int(number[1]) - 1][:60]) if number else ""
        raise InputError(f"not valid TOML: {fault}{line}") from None


def packed(data: bytes) -> str:
    """Bytes as text: deflated, and in base64."""
    return base64.encodebytes(zlib.compress(data, 9)).decode()


class Section:
    def __init__(self, table: dict[str, Any], prefix: str = "") -> None:
        self._table, self._prefix = table, prefix

    def __contains__(self, key: str) -> bool:
        return key in self._table

    def allow(self, *keys: str) -> None:
        for key in sorted(self._table.keys() - keys):
            raise InputError(f"unknown key {self._prefix + key!r}; known here: {', '.join(keys)}")

    def value(self, key: str, kind: type, default: Any = None) -> Any:
        found = self._find(key, default)
        if type(found) is not kind:
            raise InputError(f"{self._prefix + key!r} must be {_KINDS[kind]}")
        return found

    def section(self, key: str) -> "Section":
        return Section(self.value(key, dict), f"{self._prefix}{key}.")

    def sections(self, key: str, most: int) -> list["Section"]:
        if len(found := self.value(key, list)) > most:
            raise InputError(f"{self._prefix + key!r} may have {most:,} items")
        return [Section({key: each}, self._prefix).section(key) for each in found]

    def whole_numbers(self, key: str, default: list[int] | None = None) -> tuple[int, ...]:
        found = self._find(key, default)
        if type(found) is not list or any(type(each) is not int for each in found):
            raise InputError(f"{self._prefix + key!r} must be a list of whole numbers")
        return tuple(found)

    def unpacked(self, key: str, most: int) -> bytes:
        """What `packed` wrote. No more than `most` bytes are ever inflated."""
        inflater, text = zlib.decompressobj(), self.value(key, str)
        try:
            data = inflater.decompress(base64.b64decode(text), most + 1)
        except (ValueError, zlib.error):
            data = b""
        if len(data) > most:
            raise InputError(f"{self._prefix + key!r} may hold {most:,} bytes")
        if not inflater.eof:  # reaching the end also checks zlib's checksum
            raise InputError(f"{self._prefix + key!r} is damaged or cut off")
        return data

    def numbers(self, key: str, *shape: int, default: float | None = None) -> Any:
        """A number, or nested lists of them in the given shape."""
        found = np.array(self._find(key, default), object)
        if found.shape != shape or any(type(each) not in (int, float) for each in found.flat):
            wanted = " lists of ".join(map(str, shape)) + " numbers" if shape else "a number"
            raise InputError(f"{self._prefix + key!r} must be {wanted}")
        if not all(each == 0 or _LARGEST**-2 < abs(each) < _LARGEST for each in found.flat):
            raise InputError(f"{self._prefix + key!r} is out of range")
        return found.astype(float).tolist()

    def _find(self, key: str, default: Any) -> Any:
        if key not in self._table and default is None:
            raise InputError(f"the key {self._prefix + key!r} is missing")
        return self._table.get(key, default)
