"""Fit a model to labelled photos or pixels."""

import argparse
import os
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from ..support.files import require_room
from ..support.ownership import is_result, protect
from . import dataset, options, values
from .outcome import Outcome, columns

_SHARED_OPTIONS = ("no_skin", "steps", "batch", "resume")
_NETWORK_OPTIONS = (*_SHARED_OPTIONS, "start", "from_scratch", "size", "device")
_LABELLER_OPTIONS = (*_SHARED_OPTIONS, "backbone")
_METHOD_OPTIONS = ("space", "components", "member", "no_vary", "dimmed", "no_balance")
_COLOUR_OPTIONS = (*_METHOD_OPTIONS, "memory", "index", "bins", "score_bits")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "method", metavar="METHOD", help="such as bayes, ellipse, box, gmm, context or labeller"
    )
    dataset.add_dataset(parser, several=True)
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
    network = parser.add_argument_group("network (context, context-small and context-large)")
    network.add_argument("--start", metavar="MODEL", help="a network (default: the shipped one)")
    network.add_argument(
        "--no-skin",
        action="append",
        default=[],
        type=values.weighted,
        metavar="DIR[:WEIGHT]",
        help="a folder of pictures that hold no skin; repeatable",
    )
    network.add_argument(
        "--from-scratch",
        nargs="?",
        const=True,
        default=False,
        type=values.shape,
        metavar="SHAPE.toml",
        help="start from random weights, with this shape or else the start's",
    )
    network.add_argument(
        "--size",
        type=values.size,
        metavar="WxH",
        help="the frame to estimate that shape's cost for",
    )
    network.add_argument("--steps", type=int, metavar="N", help="default: see docs/training.md")
    network.add_argument("--batch", type=int, metavar="N", help="crops a step")
    network.add_argument("--device", choices=("cpu", "cuda"), help="default: cuda if there is one")
    network.add_argument("--resume", action="store_true", help="go on from FILE.checkpoint")
    about = "It also takes --no-skin, --steps, --batch and --resume."
    options.add_backbone(parser.add_argument_group("labeller (the head of `label`)", about))


def run(args: argparse.Namespace) -> Outcome:
    from ..labelled.network_training import NETWORKS
    from .train_network import run_labeller, run_network

    kinds: dict[str, Any] = dict.fromkeys(NETWORKS, (run_network, _NETWORK_OPTIONS, "toml"))
    kinds["labeller"] = run_labeller, _LABELLER_OPTIONS, "safetensors"
    fit, taken, ending = kinds.get(args.method.lower(), (_fit_colours, _COLOUR_OPTIONS, "toml"))
    for option in (*_COLOUR_OPTIONS, *_NETWORK_OPTIONS, *_LABELLER_OPTIONS):
        value = getattr(args, option)
        if option not in taken and value is not False and value not in (None, []):
            raise InputError(f"{args.method} takes no --{option.replace('_', '-')}")
    return fit(args, _writable(args.out or Path("out", f"{Path(args.method).name}.{ending}"), args))


def _fit_colours(args: argparse.Namespace, path: Path) -> Outcome:
    from ..golden import Table
    from ..labelled.training import train
    from ..models import save_model

    keywords = ("space", "bins", "components", "index", "score_bits", "memory", "dimmed", "seed")
    if len(args.dataset) > 1 or any(values.weighted(each)[1] is not None for each in args.dataset):
        raise InputError(f"{args.method} takes one data set, with no weight")
    data = dataset.dataset(args, next(iter(args.dataset), None))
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
    read = [name for name, _ in args.member] + [*args.dataset, str(args.from_scratch)]
    if path.exists() and any(os.path.isfile(name) and path.samefile(name) for name in read):
        raise InputError(
            f"{path} is one of the members, a data set or the shape: choose another name"
        )
    protect([path], args.force, is_result if args.method.lower() == "labeller" else is_saved_model)
    path.parent.mkdir(parents=True, exist_ok=True)
    require_room(path.parent)
    return path
