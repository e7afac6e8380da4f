"""The model file: TOML with a format version. docs/detectors.md describes it."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from ..golden import Converter, Ellipse, KMeans, LumaTransform, Network, Pipeline, Rule, Table
from ..golden.ellipse import CENTRE_BITS, MATRIX_BITS
from ..golden.pipeline import Engine
from ..golden.stages import parse_stage
from ..support.errors import InputError
from ..support.files import write_whole
from ..support.ownership import protect
from .network_file import network_keys, read_network
from .section import Section, parse
from .table_file import read_table, table_keys

FORMAT = 1
MAX_BYTES = 8 << 20
FOLDER = Path(__file__).parent
# Strings are matched too, only so that what looks like a list inside one is passed over.
_NUMBER_LIST = re.compile(
    r'"""(?:\\.|[^"\\])*"""|"(?:\\.|[^"\\])*"|\[\n(?P<numbers>(?: +-?\d+,\n)+) *\]'
)


def shipped() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_model(path: Path) -> Pipeline:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"a model file may have at most {MAX_BYTES >> 20} MiB")
        return _pipeline(parse(path.read_text("utf-8-sig")), path.stem)
    except OSError as fault:
        raise InputError(f"{path}: {fault.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not a model file, which is TOML saved as UTF-8") from None
    except InputError as fault:
        raise InputError(f"{path}: {fault}") from None
    except ValueError:  # Python will not print so long a number, even in our own message
        raise InputError(f"{path}: a number has thousands of digits") from None


def save_model(pipeline: Pipeline, path: str | Path, *, force: bool = False) -> Path:
    """Only `force` replaces a file that skingate did not write, such as a model made by hand."""
    if not isinstance(pipeline, Pipeline):
        raise InputError(f"save_model takes a loaded or trained model, not {pipeline!r:.40}")
    if pipeline.input != "rgb888":
        raise InputError("a model file holds no input format: save the model as rgb888")
    protect([Path(path)], force, is_saved_model)
    return write_whole(Path(path), _text(pipeline))


def is_saved_model(path: Path) -> bool:
    """Whether the file is just as `save_model` writes it: a comment added by hand would be lost."""
    try:
        return _text(read_model(path)) == path.read_bytes().replace(b"\r\n", b"\n")
    except InputError:
        return False


def _text(pipeline: Pipeline) -> bytes:
    table = {
        "format": FORMAT,
        "about": pipeline.about,
        "standard": pipeline.engine.standard,
        "threshold": pipeline.threshold,
        **({"stages": list(map(str, pipeline.stages))} if pipeline.stages else {}),
        **_engine_table(pipeline.engine),
    }
    text = _NUMBER_LIST.sub(_on_one_line, tomli_w.dumps(table, multiline_strings=True))
    return text.encode(errors="replace")  # `about` may quote a file's name


def _on_one_line(found: re.Match[str]) -> str:
    """tomli_w gives every number a line, which would hide a network's shape."""
    if found["numbers"] is None:
        return found[0]
    return f"[{' '.join(found['numbers'].split()).removesuffix(',')}]"


def _pipeline(top: Section, name: str) -> Pipeline:
    version = top.value("format", int, FORMAT)
    if version != FORMAT:
        raise InputError(f"this skingate reads format {FORMAT}, and the file has format {version}")
    top.allow("format", "about", "standard", "threshold", "stages", *_ENGINES)
    kinds = [kind for kind in _ENGINES if kind in top]
    if len(kinds) != 1:
        raise InputError(f"a model has exactly one of {', '.join(_ENGINES)}")
    threshold, about = top.value("threshold", int, 128), top.value("about", str, "")
    stages = tuple(parse_stage(str(each)) for each in top.value("stages", list, []))
    pipeline = Pipeline(_ENGINES[kinds[0]](top), threshold, name, about, stages=stages)
    return pipeline.with_standard(top.value("standard", str, pipeline.engine.standard))


def _shipped_engine(name: str) -> Engine:
    if name not in shipped():
        raise InputError(f"'classifier' is one of {', '.join(shipped())}, not {name!r}")
    return read_model(FOLDER / f"{name}.toml").engine


def _ellipse(table: Section) -> Ellipse:
    if "matrix" in table:
        table.allow("centre", "matrix", "limit", "luma")
        shape = table.numbers("matrix", 2, 2), table.numbers("limit", default=1)
        ellipse = Ellipse.from_matrix(table.numbers("centre", 2), *shape)
    else:
        unit = "degrees" if "degrees" in table else "angle"
        table.allow("centre", "axes", unit, "luma")
        angle = table.numbers(unit, default=0)
        shape = table.numbers("axes", 2), math.radians(angle % 360) if unit == "degrees" else angle
        ellipse = Ellipse.from_axes(table.numbers("centre", 2), *shape)
    if "luma" not in table:
        return ellipse
    luma = table.section("luma")
    luma.allow("knots", "cb_centres", "cb_widths", "cr_centres", "cr_widths")
    cb, cr = (
        LumaTransform(*(tuple(luma.numbers(key, 4)) for key in _luma_keys(channel)))
        for channel in ("cb", "cr")
    )
    return replace(ellipse, luma=(cb, cr))


def _kmeans(table: Section) -> KMeans:
    table.allow("seed")
    return KMeans(table.value("seed", int, 0))


def _luma_keys(channel: str) -> tuple[str, str, str]:
    return "knots", f"{channel}_centres", f"{channel}_widths"


def _engine_table(engine: Engine) -> dict[str, Any]:
    match engine:
        case Converter():
            return {"converter": engine.space}
        case Rule():
            return {"rule": engine.text}
        case Table():
            return {"table": table_keys(engine)}
        case Network():
            return {"network": network_keys(engine)}
        case KMeans():
            return {"kmeans": {"seed": engine.seed}}
        case Ellipse():
            # Floats hold these binary fractions exactly, so reading them back rounds nothing.
            a, b, c = (each / (1 << MATRIX_BITS) for each in engine.matrix)
            centre = [each / (1 << CENTRE_BITS) for each in engine.centre]
            table: dict[str, Any] = {"centre": centre, "matrix": [[a, b], [b, c]]}
            for channel, each in zip(("cb", "cr"), engine.luma or (), strict=False):
                curves = zip(
                    _luma_keys(channel), (each.knots, each.centres, each.widths), strict=True
                )
                table.setdefault("luma", {}).update(curves)
            return {"ellipse": table}


_ENGINES: dict[str, Callable[[Section], Engine]] = {
    "rule": lambda top: Rule(top.value("rule", str)),
    "ellipse": lambda top: _ellipse(top.section("ellipse")),
    "table": lambda top: read_table(top.section("table")),
    "network": lambda top: read_network(top.section("network")),
    "kmeans": lambda top: _kmeans(top.section("kmeans")),
    "converter": lambda top: Converter(top.value("converter", str)),
    "classifier": lambda top: _shipped_engine(top.value("classifier", str)),
}
