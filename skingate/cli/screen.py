"""The work of `compare --design camera`: each photo, as the board's monitor would show it."""

import argparse
from dataclasses import replace
from typing import Any, cast

from ..boards.designs import Wiring, camera_options
from ..hardware.screening import CameraTarget, refuse_others
from ..support.errors import InputError
from ..support.pictures import write_png
from ..support.video import Video
from . import options, simulation
from .inputs import Inputs
from .outcome import Outcome

_ENDINGS = {"screen": ".screen.png", "software": ".sw.png", "difference": ".diff.png"}


def run(args: argparse.Namespace) -> Outcome:
    others = {name: getattr(args, name) for name in ("stalls", "trace", "frames", "fps", "nir")}
    refuse_others(args.sim, options.circuit(args) | others)
    pipeline = options.detector(args)
    camera = camera_options(cast(Wiring, vars(args)), pipeline.input)
    target = CameraTarget(pipeline, camera, args.family)
    inputs = Inputs(args.inputs, args.out, list(_ENDINGS.values()), force=args.force)
    files: list[dict[str, Any]] = []
    for item, opened in inputs:
        if isinstance(opened, Video):
            inputs.refuse(InputError(f"{item.source}: --design camera takes photos, not videos"))
            continue
        args.out.mkdir(parents=True, exist_ok=True)  # fails now, and not after a long run
        found = target.compare(opened)
        pictures = found.hardware, found.software, found.difference
        written = {
            name: str(write_png(item.output(ending), picture))
            for (name, ending), picture in zip(_ENDINGS.items(), pictures, strict=True)
        }
        files.append({"input": str(item.source), "mismatches": found.mismatches, **written})
    if not files:
        return inputs.nothing()
    verdict = simulation.verdict(target.totals, pipeline.name, "compiled")
    lines = [f"{file['input']} -> {file['screen']}" for file in files] + verdict.lines
    return inputs.conclude(
        replace(verdict, figures=verdict.figures | {"files": files}, lines=lines)
    )
