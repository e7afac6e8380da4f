"""Choosing a data set, in the same way for `train` and `eval`."""

import argparse
from typing import TYPE_CHECKING

from . import values

if TYPE_CHECKING:
    from ..learn.datasets import Dataset


def add_dataset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset",
        nargs="?",
        metavar="DATASET",
        help="a folder with images/ and masks/, or a table of pixels",
    )
    group = parser.add_argument_group("data set")
    group.add_argument("--images", metavar="DIR", help="the photos, in place of DATASET/images")
    group.add_argument("--masks", metavar="DIR", help="their masks, in place of DATASET/masks")
    group.add_argument("--black-is-skin", action="store_true", help="the masks are inverted")
    group.add_argument(
        "--ignore",
        type=values.label,
        action="append",
        metavar="LABEL",
        help="what marks pixels that do not count: a mask's value or R,G,B, or a table's label; "
        "repeatable",
    )
    group.add_argument("--columns", metavar="NAMES", help="a table's columns, such as r,g,b,label")
    group.add_argument(
        "--skin-label",
        type=values.label,
        action="append",
        metavar="LABEL",
        help="what marks skin, where that is unclear; repeatable",
    )
    group.add_argument(
        "--cut-out",
        choices=("black", "white"),
        help="each mask is its photo, with all but the skin erased or painted this colour",
    )
    group.add_argument(
        "--masks-on",
        choices=("shown", "stored"),
        help="the pixels that masks were drawn on, where EXIF turns a photo but keeps its size",
    )


def dataset(args: argparse.Namespace) -> "Dataset":
    from ..learn.datasets import open_dataset

    return open_dataset(
        args.dataset,
        images=args.images,
        masks=args.masks,
        black_is_skin=args.black_is_skin,
        ignore=args.ignore,
        columns=args.columns,
        skin_label=args.skin_label,
        cut_out=args.cut_out,
        masks_on=args.masks_on,
    )
