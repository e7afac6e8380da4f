"""Choosing a data set, in the same way for `train` and `eval`."""

import argparse
from typing import TYPE_CHECKING

from ..support.errors import InputError
from . import values

if TYPE_CHECKING:
    from ..learn.datasets import Dataset


def add_dataset(parser: argparse.ArgumentParser, several: bool = False) -> None:
    about = "a folder with images/ and masks/, or a table of pixels"
    if several:
        about += "; a network takes several, each with a weight if you like, as in my-set:3"
    parser.add_argument("dataset", nargs="*" if several else "?", metavar="DATASET", help=about)
    group = parser.add_argument_group("data set")
    group.add_argument("--images", metavar="DIR", help="the photos, in place of DATASET/images")
    group.add_argument("--masks", metavar="DIR", help="their masks, in place of DATASET/masks")
    group.add_argument("--black-is-skin", action="store_true", help="the masks are inverted")
    group.add_argument("--soft-masks", action="store_true", help="grey is how surely it is skin")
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


def weighted(args: argparse.Namespace) -> list[tuple[Dataset, float | None]]:
    """The options apply to each of the sets."""
    if len(args.dataset) > 1 and (args.images or args.masks):
        raise InputError("--images and --masks name one data set, so give no others")
    sets = [(dataset(args, name), weight) for name, weight in map(values.weighted, args.dataset)]
    return sets or [(dataset(args, None), None)]


def dataset(args: argparse.Namespace, name: str | None) -> Dataset:
    from ..learn.datasets import open_dataset

    return open_dataset(
        name,
        images=args.images,
        masks=args.masks,
        black_is_skin=args.black_is_skin,
        soft_masks=args.soft_masks,
        ignore=args.ignore,
        columns=args.columns,
        skin_label=args.skin_label,
        cut_out=args.cut_out,
        masks_on=args.masks_on,
    )
