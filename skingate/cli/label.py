"""Make a data set from photos or video that have no masks."""

import argparse
import shlex
from typing import Any

from ..support.errors import InputError
from ..support.text import counted
from . import options, values
from .outcome import Outcome, complain, concluded


def configure(parser: argparse.ArgumentParser) -> None:
    kinds = "picture, video, folder, or sequence such as frames/%%04d.png"
    parser.add_argument("inputs", nargs="+", type=values.path, metavar="INPUT", help=kinds)
    options.add_out(parser)
    parser.add_argument("--soft", action="store_true", help="grey masks: how surely it is skin")
    video = parser.add_argument_group("video")
    count: dict[str, Any] = {"type": values.frame_count, "metavar": "N"}
    video.add_argument("--per-video", default=30, help="frames to take (default: 30)", **count)
    video.add_argument("--frames", help="look at the first N frames only", **count)
    model = parser.add_argument_group("model")
    options.add_backbone(model)
    model.add_argument("--head", type=values.path, metavar="FILE", help="from `train labeller`")


def run(args: argparse.Namespace) -> Outcome:
    from ..labelled.labelling import label
    from ..learn.labeller import BACKBONE
    from ..report.contact_sheet import NAME, write_contact_sheet
    from ..support.ownership import protect

    errors: list[str] = []

    def refuse(error: InputError) -> None:
        errors.append(str(error))
        complain(str(error))

    protect([args.out / NAME], args.force)
    keywords = ("per_video", "frames", "soft", "backbone", "head", "force")
    done = label(args.inputs, args.out, on_error=refuse, **{k: getattr(args, k) for k in keywords})
    sheet = write_contact_sheet(done) if done.pictures or (args.out / NAME).exists() else None
    figures = {
        "dataset": str(args.out),
        "pictures": len(done.pictures),
        "new": done.new,
        "labeller": BACKBONE,
        "contact_sheet": sheet and str(sheet),
        "files": [{"image": str(each.image), "mask": str(each.mask)} for each in done.pictures],
    }
    lines = [
        f"{args.out}: {counted(len(done.pictures), 'picture')}, {done.new:,} new. "
        f"The masks are model-labelled, by {BACKBONE}.",
        f"Look at {sheet}, and delete the photo or the mask of any bad one. Then:",
        f"  skingate train context {shlex.quote(str(args.out))} --out mine.toml",
    ]
    return concluded(Outcome(figures, lines if done.pictures else []), errors, done.skipped)
