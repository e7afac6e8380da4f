"""Every command and API call, on a small input, a large one and one ten times larger."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import inputs
from inputs import VGA
from tables import table

import skingate


class Series(NamedTuple):
    title: str
    make: Callable[[Path, Any], Path]
    sizes: Sequence[Any]


PHOTO = Series("0.3, 2 and 21 Mpixel", inputs.photo, (VGA, (1920, 1080), (6072, 3416)))
CROP = Series("0.003, 0.03 and 0.3 Mpixel", inputs.photo, ((64, 48), (202, 152), VGA))
FOLDER = Series("2, 10 and 100 VGA photos", inputs.folder, (2, 10, 100))
VIDEO = Series("2, 10 and 100 VGA frames", inputs.video, (2, 10, 100))
LABELLED = Series("2, 10 and 100 VGA photos and masks", inputs.labelled, (2, 10, 100))

_STAGES = "--stage open:5 --stage regions"
_PUBLISHED = "propagate", "maxent", "face-adapt", "pcnn", "heads"
_PRODUCT = "--stage steady --stage regions --stage track --stage pixelate"
_TUNING = "train context --steps 100"
_MODELS = "box", "bayes", "clean", "context", "context-small", "context-large"
SCALED = {
    PHOTO: (
        "detect",
        *(f"detect --model {name}" for name in _MODELS),
        f"detect {_STAGES}",
        *(f"detect --model bayes --stage {name}" for name in _PUBLISHED),
        "compare",
        "compare --dut rgb2ycbcr.v --model ycbcr",
        "export --model ycbcr --stimulus",
    ),
    CROP: ("compare --model clean --stage regions", "compare --model context", "run --port sim"),
    FOLDER: ("detect", "detect --model context", "compare", "label"),
    VIDEO: (
        "detect",
        f"detect {_PRODUCT}",
        "detect --model context --previous-frame",
        "compare",
        "compare --timing 640x480p60",
        "compare --model box --stage open:3 --stage regions",
        "label",
    ),
    LABELLED: ("eval", "eval --model context", "train bayes", "train ellipse", _TUNING),
}
FIXED = (
    "--help",
    "models",
    "boards",
    "doctor",
    "verify",
    "verify --dut rgb2ycbcr.v --model ycbcr",
    "export",
    "export --model context --size 1280x720",
    "build --board icebreaker",
)
_CACHING = "compare", "run", "verify", "export", "build"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def commands() -> str:
    with TemporaryDirectory() as folder:
        home, rows = Path(folder), []
        shutil.copy(Path(__file__).parents[1] / "examples/rgb2ycbcr.v", home)
        for series, lines in SCALED.items():
            paths = [series.make(home, size) for size in series.sizes]
            rows += [_row(home, line, series.title, paths) for line in lines]
        rows += [_row(home, line, "", []) for line in FIXED]
    return table(("Command", "Input", "Cold", "Small", "Large", "Ten times larger", "Cores"), rows)


def _row(home: Path, line: str, title: str, paths: list[Path]) -> Sequence[object]:
    """A line that comes again keeps its cache, and so is cold only once."""
    cache = home / "caches" / line
    first, *others = [[*line.split(), str(path)] for path in paths] or [line.split()]
    cold = _cost(first, home, cache) if line.startswith(_CACHING) and not cache.exists() else ""
    warm = [_cost(arguments, home, cache) for arguments in (first, *others)]
    cores = f"{warm[-1].processor_seconds / warm[-1].seconds:.1f}"
    return f"`{line}`", title, cold, *[*warm, "", ""][:3], cores


def _cost(arguments: list[str], home: Path, cache: Path) -> Cost:
    shutil.rmtree(home / "out", ignore_errors=True)  # or `label` would find its work done
    meter = Path(__file__).with_name("meter.py")
    command = [sys.executable, str(meter), sys.executable, "-m", "skingate", *arguments]
    environment = os.environ | {"SKINGATE_CACHE": str(cache)}
    return Cost(*map(float, subprocess.check_output(command, cwd=home, env=environment).split()))


def calls() -> str:
    """The calls that take a picture. The others do just what their commands do."""
    chosen: list[tuple[Callable[..., Any], str]] = [
        *((skingate.detect, name) for name in ("ellipse", *_MODELS)),
        (skingate.compare, "ellipse"),
    ]
    frames = [inputs.picture(size) for size in PHOTO.sizes]
    rows = []
    for call, model in chosen:
        jobs = [partial(call, frame, model, order="rgb") for frame in frames]
        first = milliseconds(jobs[0])
        rows.append((f'`{call.__name__}(rgb, "{model}")`', f"{first:.0f} ms", *map(_warm, jobs)))
    return table(("Call", "First, VGA", "VGA", "1080p", "21 Mpixel"), rows)


def milliseconds(call: Callable[[], Any]) -> float:
    started = perf_counter()
    call()
    return 1000 * (perf_counter() - started)


def _warm(call: Callable[[], Any]) -> str:
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{min(milliseconds(call), milliseconds(call)):.1f} ms, {peak / 1e6:.0f} MB"
