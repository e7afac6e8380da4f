"""`run --snapshot`: a crop from a camera board, into files and a report."""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..hardware.live import attach_camera
from ..report import Report
from ..report.setup import board_setup, detector_setup
from ..software.detection import Detection
from ..software.reach import mask_only
from ..support.batch import name_outputs
from ..support.ownership import protect
from ..support.pictures import write_png
from ..support.text import counted
from ..support.totals import Totals
from . import options
from .comparing import REPORT, SIDES, sides
from .inputs import Inputs
from .outcome import Outcome
from .recording import endings, save_picture
from .simulation import simulated_time, tally
from .watching import scene

_PICTURES = (".png", ".hw.png", ".sw.png", ".diff.png")
_UNCHECKED = (
    "NOT CHECKED: this model's mask depends on pixels outside the crop, or on earlier frames."
)


def snapshot(args: argparse.Namespace) -> Outcome:
    pipeline, inputs = options.detector(args), Inputs(args.inputs, args.out, ())
    named = [Path("snapshot"), *args.inputs]  # so that no output overwrites an input
    item = name_outputs(named, args.out, [".png", *endings(pipeline, *SIDES)], [REPORT])[0]
    protect([*map(item.output, _PICTURES), args.out / REPORT], args.force)
    frames = list(islice(scene(inputs), 1)) if args.inputs else None
    if frames == []:
        return inputs.nothing()
    args.out.mkdir(parents=True, exist_ok=True)  # fails now, and not after a long run
    attached = attach_camera(
        pipeline, args.port, baud=args.baud, scene=frames, tunable=args.tunable
    )
    with attached as board:
        taken = board.snapshot(pipeline, args.snapshot or None)

    (height, width), comparison, simulation = taken.mask.shape, taken.comparison, board.simulation
    where = "a simulated board" if simulation else f"the board at {args.port}"
    crop = "a {}x{} crop at {},{}".format(width, height, *taken.corner)
    file = {"picture": str(write_png(item.output(".png"), taken.rgb))}
    figures = {"model": pipeline.name, "port": args.port, "checked": comparison is not None}
    figures |= {"corner": taken.corner, "width": width, "height": height, "files": [file]}
    totals = Totals(taken.pixels)
    if simulation:
        totals.cycles, totals.sim_seconds = simulation.cycles, simulation.seconds
    figures |= simulated_time(totals)
    ran = f"Fetched {crop} from {where}: {file['picture']}"
    if comparison is None:
        file |= save_picture(item, None, hardware=taken.mask)
        nothing = {"pixels": 0, "mismatches": 0, "first_mismatch": None}
        return inputs.conclude(Outcome(figures | nothing, [ran, _UNCHECKED]))

    file |= save_picture(item, None, **sides(comparison))
    totals.mismatches, totals.first_mismatch = comparison.mismatches, comparison.first_mismatch
    setup = detector_setup(pipeline) | board_setup(board.identity, where)
    if left_out := taken.mask.size - taken.pixels:
        setup["Unchecked"] = f"{counted(left_out, 'pixel')} near the edges"
        ran += f", with {counted(left_out, 'pixel')} near its edges left unchecked"
    report, planes = Report(drawn := mask_only(pipeline)), comparison.planes or {}
    found = replace(Detection.of(drawn, taken.rgb, planes), mask=taken.mask)
    report.start(crop).add(taken.rgb, comparison, found, planes)
    page = report.write(args.out / REPORT, "run", setup, totals, inputs.errors)
    verdict = tally(totals, figures | {"report": str(page)}, ran)
    verdict.lines.append(f"Report: {page}")
    return inputs.conclude(verdict)
