"""`train` for what learns from photos with PyTorch: a network, or the labeller's head."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..golden import Pipeline
from ..labelled.holdout import Holdout
from ..labelled.labeller_training import train_labeller
from ..labelled.network_training import mixture_of, starting_point, train_network
from ..models import save_model
from ..support.errors import InputError
from ..support.families import ECP5, ICE40
from ..support.text import counted, printable
from . import dataset
from .outcome import Outcome, columns

# The part that each shipped network is for, with the frame and the clock of its board.
_PARTS = {
    "context": (ECP5, "LFE5U-25F", (1920, 1080), 150),
    "context-large": (ECP5, "LFE5U-85F", (1920, 1080), 150),
    "context-small": (ICE40, "iCE40UP5K", (640, 480), 48),
}


def run_network(args: argparse.Namespace, path: Path) -> Outcome:
    start, shape = args.start or args.method.lower(), args.from_scratch
    if isinstance(shape, Path) and args.start:
        raise InputError("--start and a shape each give the layers: give only one")
    if args.size and not shape:
        raise InputError("--size is for the estimate that --from-scratch prints")
    cost = {"estimate": _estimate(starting_point(start, shape), args)} if shape else {}
    checkpoint = _checkpoint(path)
    keywords = ("from_scratch", "steps", "batch", "device", "resume", "seed", "no_skin")
    trained = train_network(
        start,
        dataset.weighted(args),
        checkpoint=checkpoint,
        **{name: getattr(args, name) for name in keywords},
    )
    save_model(trained.model, path, force=args.force)
    checkpoint.unlink(missing_ok=True)
    figures = {
        "model": str(path),
        "engine": "network",
        "f1_train": trained.f1,
        "f1_before": trained.f1_before,
        "apart": list(map(asdict, trained.apart)),
        "steps": trained.steps,
    }
    rows = [("F1", f"{_change(trained.f1, trained.f1_before, '.3f')} on the training photos")]
    rows = [*_holdout_rows(trained.apart), *rows, ("steps", f"{trained.steps:,}")]
    lines = [f"Wrote the {args.method} model to {path}", *columns(rows, "  ")]
    return Outcome(figures | cost, lines)


def run_labeller(args: argparse.Namespace, path: Path) -> Outcome:
    mixture = mixture_of(dataset.weighted(args), args.no_skin)
    keywords = {k: getattr(args, k) for k in ("steps", "batch", "backbone", "resume", "seed")}
    trained = train_labeller(mixture, path, _checkpoint(path), **keywords)
    figures = {"head": str(path), "apart": list(map(asdict, trained.apart)), "steps": trained.steps}
    rows = [*_holdout_rows(trained.apart), ("steps", f"{trained.steps:,}")]
    return Outcome(figures, [f"Wrote the labeller's head to {path}", *columns(rows, "  ")])


def _checkpoint(path: Path) -> Path:
    return path.with_name(f"{path.name}.checkpoint")


def _holdout_rows(apart: list[Holdout]) -> list[tuple[str, str]]:
    rows = []
    for each in apart:
        name, change = "mean F1", _change(each.f1, each.f1_before, ".3f")
        if not each.has_skin:
            name, change = "marked", _change(each.marked, each.marked_before, ".2%")
        where = f"on {counted(each.photos, 'photo')} of {each.dataset} kept apart"
        rows.append((name, f"{change} {where}{', against model labels' * each.model_labelled}"))
    return rows or [("kept apart", "nothing: that takes a set of 5 photos or more")]


def _change(after: float, before: float | None, form: str) -> str:
    return f"{after:{form}}" + ("" if before is None else f", from {before:{form}},")


def _estimate(first: Pipeline, args: argparse.Namespace) -> dict[str, Any]:
    """Printed at once, so that nobody trains for an hour what will not fit."""
    from ..hdl.estimate import estimate

    family, part, size, mhz = _PARTS[args.method.lower()]
    model = Pipeline(first.engine, previous_frame=family is ECP5)  # as HD video needs
    found = estimate(model, family.name, size := args.size or size)
    room, rate = family.parts[part], mhz * 1e6 / found.clocks_per_frame
    names = {"block_rams": "block RAMs", "single_port_rams": "SPRAMs", "multipliers": "DSPs"}
    counts = [(getattr(found, key), getattr(room, key), name) for key, name in names.items()]
    fits = all(used <= most for used, most, _ in counts)
    takes = ", ".join(f"{used} of {most} {name}" for used, most, name in counts if most)
    frame = "{}x{}".format(*size)
    line = (
        f"{first.name} on the {part} at {frame}: {takes}{'' if fits else ', which does NOT FIT'}; "
        f"at least {rate:.1f} frames/s at {mhz} MHz, {found.lines_late} lines late; "
        f"live video: {', '.join(found.live_modes) or 'no standard mode'}"
    )
    print(printable(line), file=sys.stderr if args.json else sys.stdout, flush=True)
    return asdict(found) | {"part": part, "size": size, "frames_per_second": rate, "fits": fits}
