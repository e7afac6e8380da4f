"""Photos, folders, videos and labelled sets of any size, all made from samples/."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import skingate
from skingate.support.video_writer import FrameTimes, VideoWriter

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("*.jpg"))
VGA = 640, 480


@cache
def picture(size: tuple[int, int], sample: int = 0) -> np.ndarray:
    """Tiled, because a stretched photo would have less detail than a real one."""
    tile = np.asarray(ImageOps.fit(Image.open(SAMPLES[sample]), min(size, VGA)))
    (width, height), (tall, wide, _) = size, tile.shape
    return np.pad(tile, ((0, height - tall), (0, width - wide), (0, 0)), "symmetric")


def frames(count: int) -> Iterator[np.ndarray]:
    """A pan across each sample in turn."""
    for index in range(count):
        yield np.roll(picture(VGA, index // 10 % len(SAMPLES)), 3 * index, axis=1)


@cache
def photo(home: Path, size: tuple[int, int]) -> Path:
    path = home / "{}x{}.jpg".format(*size)
    Image.fromarray(picture(size)).save(path, quality=90)
    return path


@cache
def labelled(home: Path, count: int) -> Path:
    """`clean` stands in for the person who labels."""
    root = home / f"set-{count}"
    for part in "images", "masks":
        (root / part).mkdir(parents=True)
    for index, rgb in enumerate(frames(count)):
        Image.fromarray(rgb).save(root / f"images/{index}.jpg", quality=90)
        mask = skingate.detect(rgb, "clean", order="rgb")
        Image.fromarray(mask).save(root / f"masks/{index}.png")
    return root


def folder(home: Path, count: int) -> Path:
    return labelled(home, count) / "images"


@cache
def video(home: Path, count: int) -> Path:
    path = home / f"{count}.mp4"
    writer = VideoWriter(
        path, FrameTimes(Fraction(30), Fraction(1, 30), Fraction(1)), picture(VGA).shape
    )
    for number, rgb in enumerate(frames(count)):
        writer.write(rgb, Fraction(number, 30))
    writer.close()
    return path
