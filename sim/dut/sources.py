"""A user's Verilog files, copied so that every tool reads them alike."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from os.path import isfile
from pathlib import Path

from ...support.errors import InputError
from ..primitives import PRIMITIVES, with_models

MOST_BYTES = 64 << 20
_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|(`include\s*)?"((?:[^"\\\n]|\\.)*)"', re.S)
_MODULE = re.compile(
    r"\b(?:macro)?module\s+(?:(?:automatic|static)\s+)?(\w+)(.*?)\bendmodule\b", re.S
)
_INSTANCE = re.compile(r"\b(\w+)(?=\s*#|\s+(?:\w+|\\\S+)\s*(?:\[[^\]]*\]\s*)?\()")
_NUMBER = re.compile(r"(?:\d*\s*'s?([bodh])\s*|0([bx]))?(-?[0-9a-f][0-9a-f_]{0,99})", re.I)
_RADIX = {"b": 2, "o": 8, "d": 10, "h": 16, "x": 16}
_WIDTHS = (
    "(im(g|age)|pic|frame|video|line|row)_?(w|width|len|length|size|hdisp)|h_?(disp|act(ive)?|res)"
)
_WIDTHS += "|(img_|n(um)?_?)?col(umn)?s|col_num"
_HEIGHTS = "((im(g|age)|pic|frame|video)_?)?(h|height|vdisp)|v_?(disp|act(ive)?|res)"
_HEIGHTS += "|(img_|n(um)?_?)?rows|row_num"
_WIDEST_WORD = 32  # a parameter called WIDTH that is no larger counts bits


def number(text: str) -> int | None:
    """A whole number as Verilog or C writes it."""
    if not (found := _NUMBER.fullmatch(text.strip())):
        return None
    try:
        return int(found[3].replace("_", ""), _RADIX[(found[1] or found[2] or "d").lower()])
    except ValueError:
        return None


class Sources:
    """`files` has each source, include and data file under a plain name, all in one folder.

    `units` are those that a tool is given. `params` override the parameters of the module `top`.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        top: str | None = None,
        params: Mapping[str, int] = {},
        includes: Sequence[Path] = (),
    ) -> None:
        for folder in includes:
            if not folder.is_dir():
                raise InputError(f"--include {folder}: no such folder")
        self.files: dict[str, str] = {}
        self.paths: dict[str, Path] = {}
        self._copies: dict[Path, str] = {}
        self._folders = [*includes, *(path.parent for path in paths), Path()]
        self._included: set[str] = set()
        given = dict.fromkeys(map(self._copy, paths))
        # Macros and packages must come before their use, in whatever order they were given.
        units = (name for name in given if name not in self._included)
        self.units = sorted(units, key=lambda name: bool(_MODULE.search(self.files[name])))
        self._modules = dict(each for text in self.files.values() for each in _MODULE.findall(text))
        self.top = self._top(top)
        self.models = sorted(self._instances(self._modules) & {*PRIMITIVES} - {*self._modules})
        if self.models:
            self.files["models.v"] = with_models("", self.models)
            self.units.append("models.v")
        self.params = dict(params)
        known = self._parameters("parameter")
        if unknown := [name for name in params if name not in known]:
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise InputError(f"{self.top} has no parameter {unknown[0]}: {has}")

    @property
    def is_systemverilog(self) -> bool:
        return any(name.endswith(".sv") for name in self.units)

    @cached_property
    def frame_size(self) -> tuple[int, int | None] | None:
        """The size of frame that the top's parameters state, if they state a width."""
        declared = self._parameters("parameter|localparam")
        values = {name: number(text) for name, text in declared.items()} | self.params

        def stated(pattern: str, least: int = 1) -> int | None:
            named = (
                v for name, v in values.items() if re.fullmatch(f"([cp]_)?({pattern})", name, re.I)
            )
            return next((each for each in named if each and each >= least), None)

        height = stated(_HEIGHTS)
        width = stated(_WIDTHS) or stated("w|width", 1 if height else _WIDEST_WORD + 1)
        return (width, height) if width else None

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).write_text(text)

    def in_own_names(self, message: str) -> str:
        """A tool's message, with the user's file names."""
        return re.sub(r"(?:\./)?(file\d+\.\w+)", lambda m: str(self.paths.get(m[1], m[1])), message)

    def _copy(self, path: Path, ending: str = "") -> str:
        if known := self._copies.get(path.resolve()):
            return known
        if not ending and path.suffix.lower() in (".vhd", ".vhdl"):
            raise InputError(
                f"{path}: --dut reads Verilog and SystemVerilog. For VHDL, run the files of "
                "export --stimulus in your simulator, and give its dump to compare --against"
            )
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over the limit of {MOST_BYTES >> 20} MiB")
        ending = ending or ("sv" if path.suffix.lower().startswith(".sv") else "v")
        name = self._copies[path.resolve()] = f"file{len(self._copies)}.{ending}"
        self.paths[name] = path
        content = path.read_bytes()
        # Verilog itself is ASCII, so a comment in any other 8-bit encoding is simply lost.
        text = re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content), "replace"))
        if ending != "dat":
            text = _TOKEN.sub(lambda found: self._token(found, path), text)
        self.files[name] = re.sub(r"[^\t\n -~]", " ", text) + "\n"
        return name

    def _token(self, found: re.Match[str], path: Path) -> str:
        """Empty a comment, and point a string that names a file at the copy."""
        include, text = found.groups()
        if text is None:
            is_pragma = re.search(r"translate_o(n|ff)", found[0])
            return found[0] if is_pragma else " " + "\n" * found[0].count("\n")
        places = (each / re.sub(r"\\+", "/", text) for each in (path.parent, *self._folders))
        named = next(filter(isfile, places), None)
        if not named:
            return found[0]
        is_source = include or named.suffix.lower() in (".v", ".vh", ".sv", ".svh", ".h")
        name = self._copy(named, "vh" if is_source else "dat")
        if include:
            self._included.add(name)
        return f'{include or ""}"{name}"'

    @staticmethod
    def _instances(modules: Mapping[str, str]) -> set[str]:
        return {
            each
            for name, body in modules.items()
            for each in _INSTANCE.findall(body)
            if each != name
        }

    def _top(self, top: str | None) -> str:
        if not self._modules:
            raise InputError(
                f"{', '.join(map(str, self.paths.values()))}: no whole module is there"
            )
        if top and top in self._modules:
            return top
        if top is not None:
            raise InputError(f"there is no module {top}: choose from {', '.join(self._modules)}")
        # A testbench has no outputs.
        real = {
            name: body for name, body in self._modules.items() if re.search(r"\boutput\b", body)
        }
        used = self._instances(real)
        tops = [name for name in real if name not in used] or list(self._modules)
        if len(tops) > 1:
            raise InputError(f"give --top, since any of these may be the top: {', '.join(tops)}")
        return tops[0]

    def _parameters(self, kind: str) -> dict[str, str]:
        pattern = rf"\b(?:{kind})\b(.*?)(?=;|\b(?:localparam|parameter|input|output)\b)"
        declared = ",".join(re.findall(pattern, self._modules[self.top], re.S))
        return dict(re.findall(r"(\w+)\s*=(?!=)\s*([^,)]*)", declared))
