"""Score detectors on labelled photos or pixels."""

import argparse
import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..support.text import counted
from . import dataset, options, simulation
from .outcome import Outcome, Status, columns

if TYPE_CHECKING:
    from ..golden import Pipeline
    from ..labelled.evaluation import Evaluation


def configure(parser: argparse.ArgumentParser) -> None:
    dataset.add_dataset(parser)
    options.add_out(parser)
    group = parser.add_argument_group("detectors", "Give any number of each (default: ellipse).")
    group.add_argument("--model", action=_Choose, metavar="NAME|FILE", help="see `skingate models`")
    group.add_argument("--rule", action=_Choose, metavar="EXPR", help="a rule, as for detect")
    group.add_argument(
        "--in-range",
        action=_Choose,
        nargs=3,
        metavar=("ycrcb|hsv|bgr", "LO", "HI"),
        help="cv2.inRange's bounds in OpenCV's order",
    )
    options.add_stages(group)
    group.add_argument("--threshold", type=int, metavar="N", help="skin is score >= N, for all")
    group.add_argument(
        "--standard", choices=("opencv", "bt601", "bt709"), help="what y, cb and cr mean, for all"
    )
    parser.add_argument(
        "--hardware", action="store_true", help="score the simulated circuit's masks"
    )
    simulation.add_simulation(parser)
    parser.set_defaults(detectors=[])


class _Choose(argparse.Action):
    """Keeps the detectors in the order given, whichever option names them."""

    def __call__(self, _: Any, args: argparse.Namespace, value: Any, option: Any = None) -> None:
        args.detectors = [*args.detectors, {self.dest: value}]


def run(args: argparse.Namespace) -> Outcome:
    from ..labelled.evaluation import evaluate
    from ..report.scores import write_scores
    from ..report.stale import discard
    from ..support.files import write_whole
    from ..support.ownership import protect

    page, saved = reports = args.out / "report.html", args.out / "report.json"
    discard(reports)
    protect(reports, args.force)
    pipelines, data = _detectors(args), dataset.dataset(args, args.dataset)
    args.out.mkdir(parents=True, exist_ok=True)  # fails now, and not after the work
    simulator = simulation.simulator(args) if args.hardware else args.sim
    evaluation = evaluate(
        data, pipelines, hardware=args.hardware, simulator=simulator, stalls=args.stalls
    )
    write_scores(page, evaluation)
    figures = evaluation.figures() | {"report": str(page)}
    write_whole(saved, json.dumps(figures))

    lines = _summary(evaluation, figures)
    for pipeline, result in zip(pipelines, evaluation.simulations, strict=False):
        lines += simulation.verdict(result, pipeline.name, simulator).lines
    status = Status.FAILED if evaluation.mismatches else Status.DONE
    return Outcome(figures, [*lines, f"Report: {page}", f"Figures: {saved}"], status)


def _detectors(args: argparse.Namespace) -> list[Pipeline]:
    """`--previous-frame` is for the networks among them, and refused if there is none."""
    shared = vars(args) | {"previous_frame": False}
    found = [options.detector(argparse.Namespace(**shared | c)) for c in args.detectors or [{}]]
    has_network = any(each.is_network for each in found)
    return [
        replace(each, previous_frame=args.previous_frame and (each.is_network or not has_network))
        for each in found
    ]


def _summary(evaluation: Evaluation, figures: dict[str, Any]) -> list[str]:
    from ..report.scores import (
        ITA_CAVEAT,
        lightness_table,
        model_labels_note,
        overview_table,
        rerun_notes,
    )

    data = evaluation.dataset
    share = figures["skin_pixels"] / figures["pixels"]
    held = data.reading or counted(figures["images"], "picture")
    lines = [f"{data.name}: {held}; {share:.1%} of the pixels are skin."]
    lines += [*filter(None, [model_labels_note(evaluation)]), ""]
    lines += [*columns(overview_table(figures["models"])), *rerun_notes(figures["models"])]
    if data.is_pictures:
        lines += ["", "Recall by the apparent lightness of the skin:"]
        lines += [*columns(lightness_table(figures["models"])), ITA_CAVEAT]
    return [*lines, ""]
