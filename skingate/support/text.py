"""Names as terminals and file systems take them."""

import re
import unicodedata

_UNSAFE = re.compile(r"\n(?!  )|[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` with all that would steer a terminal spelt out. Indented further lines stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def folded(name: str) -> str:
    """The form in which Windows and macOS compare names."""
    return unicodedata.normalize("NFD", name).casefold()


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
