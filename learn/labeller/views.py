"""What the head learns from: views of the photos, each with its tokens, which are computed once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from ...support.files import replacing
from ...support.parallel import parallel_map
from ...support.progress import progress
from ..crops.augment import augment
from ..crops.photo import Photo, log_uniform
from ..datasets import Example
from .backbone import Backbone, fitted


def prepare_views(
    backbone: Backbone, examples: Sequence[Example], folder: Path
) -> list[list[Path]]:
    """Each photo as it is and, if it has skin, a varied part of it. Files that exist are kept."""

    def prepare(example: Example) -> list[Path]:
        photo = Photo.of(example.load())
        digest = photo.digest
        paths = [folder / f"{digest}-{view}" for view in range(1 + photo.pixels[..., 3].any())]
        for view, path in enumerate(paths):
            if not path.exists():
                _save(
                    backbone, photo, np.random.default_rng(int(digest, 16)) if view else None, path
                )
        return paths

    views = []
    with progress("Reading", len(examples), "picture") as bar:
        for paths in parallel_map(prepare, examples):
            views.append(paths)
            bar.update()
    return views


def _save(backbone: Backbone, photo: Photo, random: np.random.Generator | None, path: Path) -> None:
    photo = _mirrored_part(photo, random) if random else photo
    pixels = fitted(photo.pixels)
    rgb, skin = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3].copy()
    if random and random.random() < 0.7:
        rgb = augment(pixels, random, darkening=random.uniform(0.2, 1) * (random.random() < 0.2))
    planes = {"rgb": rgb, "skin": skin}
    planes |= {} if photo.counted is None else {"counted": fitted(photo.counted)}
    tensors = {name: torch.from_numpy(plane) for name, plane in planes.items()}
    with replacing(path) as draft:
        save_file(tensors | {"tokens": backbone.tokens(rgb)}, draft)


def _mirrored_part(photo: Photo, random: np.random.Generator) -> Photo:
    whole = np.array(photo.pixels.shape[1::-1])
    size = np.ceil(whole / log_uniform(random, 0.85, 1.6) / np.exp(random.normal(0, 0.08, 2)))
    turn = random.normal(0, 0.1)
    linear = np.array([[-np.cos(turn), -np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    centre = (whole - 1) / 2 + abs(whole - size) * random.uniform(-0.5, (0.5, 0.2))
    return photo.warped(np.c_[linear, centre - linear @ (size - 1) / 2], *size.astype(int))
