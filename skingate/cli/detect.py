"""Find skin in pictures, videos or a camera's frames, in software only."""

import argparse

from . import options
from .outcome import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add_nir(parser)
    options.add_out(parser)
    options.add_detector(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..software.detector import require_classifier
    from .detecting import Detecting

    pipeline = require_classifier(options.detector(args))
    batch = Detecting(args.inputs, args.out, pipeline, args.frames, args.fps, args.nir, args.force)
    return batch.run()
