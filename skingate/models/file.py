"""The model file: TOML with a format version. docs/reference.md describes it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from ..golden import Converter, Pipeline, Rule
from ..golden.pipeline import Engine
from ..golden.stages import parse_stage
from ..support.errors import InputError
from ..support.files import write_whole
from ..support.ownership import protect
from .engines import ELLIPSE, KMEANS, NETWORK, TABLE, keys_of
from .schema import only_one, parse, read, section

FORMAT = 1
MAX_BYTES = 8 << 20
FOLDER = Path(__file__).parent
# Strings are matched too, only so that text inside one that looks like a list is skipped.
_NUMBER_LIST = re.compile(
    r'"""(?:\\.|[^"\\])*"""|"(?:\\.|[^"\\])*"|\[\n(?P<numbers>(?: +-?\d+,\n)+) *\]'
)


def shipped() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_model(path: Path) -> Pipeline:
    with reading(path) as keys:
        return replace(read(keys, _MODEL), name=path.stem)


@contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """A file's keys. Whatever is wrong in the block is reported under the file's name."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"a model file may have at most {MAX_BYTES >> 20} MiB")
        keys = parse(path.read_text("utf-8-sig"))
        # This comes before the schema, which would not know the keys of a later format.
        if (found := keys.get("format", FORMAT)) != FORMAT and type(found) is int:
            raise InputError(f"the file has format {found}; this skingate reads format {FORMAT}")
        yield keys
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
    if pipeline.previous_frame:
        raise InputError("a model file does not hold previous_frame: save the model without it")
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
        **keys_of(pipeline.engine),
    }
    text = _NUMBER_LIST.sub(_on_one_line, tomli_w.dumps(table, multiline_strings=True))
    return text.encode(errors="replace")  # `about` may quote a file's name


def _on_one_line(found: re.Match[str]) -> str:
    """tomli_w gives every number a line, which would hide a network's shape."""
    if found["numbers"] is None:
        return found[0]
    return f"[{' '.join(found['numbers'].split()).removesuffix(',')}]"


def _pipeline(threshold: int = 128, about: str = "", stages: Any = (), **keys: Any) -> Pipeline:
    kind = only_one("model", _ENGINES, keys)
    from_text: Any = {"rule": Rule, "converter": Converter, "classifier": _shipped_engine}
    engine = from_text[kind](keys[kind]) if kind in from_text else keys[kind]
    pipeline = Pipeline(engine, threshold, about=about, stages=tuple(map(parse_stage, stages)))
    return pipeline.with_standard(keys["standard"]) if "standard" in keys else pipeline


def _shipped_engine(name: str) -> Engine:
    if name not in shipped():
        raise InputError(f"'classifier' is one of {', '.join(shipped())}, not {name!r}")
    return read_model(FOLDER / f"{name}.toml").engine


_ENGINES = dict(rule=str, ellipse=ELLIPSE, table=TABLE, network=NETWORK, kmeans=KMEANS)
_ENGINES |= dict(converter=str, classifier=str)
_KEYS = dict(format=int, about=str, standard=str, threshold=int, stages=tuple[str, ...], **_ENGINES)
_MODEL = section(_pipeline, **{key: kind | None for key, kind in _KEYS.items()})
