"""Fit a model to labelled photos or pixels."""

import argparse
import os
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from ..support.files import require_room
from ..support.ownership import protect
from . import dataset, options, values
from .outcome import Outcome, columns

_NETWORK_OPTIONS = ("start", "from_scratch", "steps", "batch", "device", "resume")
_METHOD_OPTIONS = ("space", "components", "member", "no_vary", "dimmed", "no_balance")
_COLOUR_OPTIONS = (*_METHOD_OPTIONS, "memory", "index", "bins", "score_bits")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "method", metavar="METHOD", help="such as bayes, ellipse, box, gmm or context"
    )
    dataset.add_dataset(parser)
    parser.add_argument("--out", type=values.path, metavar="FILE", help="default: out/METHOD.toml")
    options.add_force(parser)
    method = parser.add_argument_group("method")
    method.add_argument("--space", type=str.lower, help="the colour space to fit in, such as lab")
    method.add_argument("--components", type=int, metavar="N", help="Gaussians, neurons or terms")
    method.add_argument(
        "--member",
        action="append",
        default=[],
        type=values.member,
        metavar="MODEL[:WEIGHT]",
        help="for fusion: once for each model",
    )
    method.add_argument("--seed", type=int, default=0, metavar="N")
    method.add_argument("--no-vary", action="store_true", help="keep exposure and white balance")
    method.add_argument(
        "--dimmed",
        type=float,
        metavar="SHARE",
        help="of the light (default: 0.4; for ellipse, 0.6)",
    )
    method.add_argument("--no-balance", action="store_true", help="do not balance skin lightness")
    table = parser.add_argument_group("table")
    table.add_argument(
        "--memory",
        type=values.bits,
        metavar="BITS",
        help="its budget (default: 256k, or none with --bins)",
    )
    table.add_argument(
        "--index", choices=("ycbcr", "rgb", "hsv", "cbcr", "hs"), help="its axes (default: ycbcr)"
    )
    table.add_argument(
        "--bins", type=int, metavar="N", help="equal bins a channel (default: fitted)"
    )
    table.add_argument("--score-bits", type=int, metavar="N", help="1 to 8")
    network = parser.add_argument_group("network (context and context-small)")
    network.add_argument("--start", metavar="MODEL", help="a network (default: the shipped one)")
    network.add_argument(
        "--from-scratch", action="store_true", help="keep the start's layers, but not its weights"
    )
    network.add_argument("--steps", type=int, metavar="N", help="default: see docs/training.md")
    network.add_argument("--batch", type=int, metavar="N", help="crops a step")
    network.add_argument("--device", choices=("cpu", "cuda"), help="default: cuda if there is one")
    network.add_argument("--resume", action="store_true", help="go on from FILE.checkpoint")


def run(args: argparse.Namespace) -> Outcome:
    from ..labelled.network_training import NETWORKS

    is_network = args.method.lower() in NETWORKS
    for option in _COLOUR_OPTIONS if is_network else _NETWORK_OPTIONS:
        if (value := getattr(args, option)) is not False and value not in (None, []):
            raise InputError(f"{args.method} takes no --{option.replace('_', '-')}")
    path = _writable(args.out or Path("out", f"{Path(args.method).name}.toml"), args)
    return _train_network(args, path) if is_network else _fit_colours(args, path)


def _train_network(args: argparse.Namespace, path: Path) -> Outcome:
    from ..labelled.network_training import train_network
    from ..models import save_model

    checkpoint = path.with_name(f"{path.name}.checkpoint")
    keywords = ("from_scratch", "steps", "batch", "device", "resume", "seed")
    trained = train_network(
        args.start or args.method.lower(),
        dataset.dataset(args),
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
        "steps": trained.steps,
    }
    before = "" if trained.f1_before is None else f", from {trained.f1_before:.3f}"
    rows = [
        ("F1", f"{trained.f1:.3f} on the training photos{before}"),
        ("steps", f"{trained.steps:,}"),
    ]
    return Outcome(figures, [f"Wrote the {args.method} model to {path}", *columns(rows, "  ")])


def _fit_colours(args: argparse.Namespace, path: Path) -> Outcome:
    from ..golden import Table
    from ..labelled.training import train
    from ..models import save_model

    keywords = ("space", "bins", "components", "index", "score_bits", "memory", "dimmed", "seed")
    data = dataset.dataset(args)
    trained = train(
        args.method.lower(),
        data,
        members=args.member,
        vary=not args.no_vary,
        balance=not args.no_balance,
        **{name: getattr(args, name) for name in keywords},
    )
    save_model(trained.model, path, force=args.force)
    engine = trained.model.engine
    figures: dict[str, Any] = {
        "model": str(path),
        "engine": type(engine).__name__.lower(),
        "f1_train": trained.f1,
        "f1_unquantised": trained.f1_unquantised,
        "quantisation_cost": trained.quantisation_cost,
    }
    rows = [
        (
            "F1",
            f"{trained.f1:.3f} on the training colours{', in varied light' * (not args.no_vary)}",
        )
    ]
    rows += [("read as", data.reading)] * bool(data.reading)
    if isinstance(engine, Table):
        figures["memory_bits"] = engine.memory_bits
        cells = " x ".join(f"{axis.bins} {axis.channel}" for axis in engine.axes)
        rows += [
            ("table", f"{cells} x {engine.score_bits} bits = {engine.memory_bits:,} bits"),
            ("quantising", f"cost {trained.quantisation_cost:.4f} of F1"),
        ]
    return Outcome(figures, [f"Wrote the {args.method} model to {path}", *columns(rows, "  ")])


def _writable(path: Path, args: argparse.Namespace) -> Path:
    """Find out now, not after minutes of fitting, that the model cannot or must not go there."""
    from ..models.file import is_saved_model

    if path.is_dir():
        raise InputError(f"{path} is a folder: --out names the model's file")
    read = [name for name, _ in args.member] + [args.dataset or ""]
    if path.exists() and any(os.path.isfile(name) and path.samefile(name) for name in read):
        raise InputError(f"{path} is one of the members, or the data set: choose another name")
    protect([path], args.force, is_saved_model)
    path.parent.mkdir(parents=True, exist_ok=True)
    require_room(path.parent)
    return path
