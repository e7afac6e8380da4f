"""Masks for photos and video that have none. PyTorch is imported only when there is work for it."""

import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..learn.datasets import Place
from ..learn.frame_sample import varied_frames
from ..learn.labeller import BACKBONE, SHIPPED_HEAD
from ..support.batch import Item, find_pictures
from ..support.errors import InputError, InputWarning
from ..support.extras import require_extra
from ..support.files import require_room
from ..support.parallel import parallel_map
from ..support.pictures import read_rgb
from ..support.progress import progress, waiting
from ..support.video import Video
from ..support.video_names import camera_number, is_video
from .new_set import NewSet, Unlabelled

PER_VIDEO = 30

Refuse = Callable[[InputError], None]


@dataclass(frozen=True)
class ModelLabelled:
    image: Path
    mask: Path
    doubt: float


@dataclass(frozen=True)
class Labelling:
    """`pictures` are all that `label` has put into `folder` and nobody has deleted. This run made
    `new` of them. `skipped` are the other files in the folders that it was given."""

    folder: Path
    pictures: list[ModelLabelled]
    new: int
    skipped: list[Path]


def _stop(error: InputError) -> None:
    raise error


def label(
    inputs: Place | Iterable[Place],
    out: Place,
    *,
    per_video: int = PER_VIDEO,
    frames: int | None = None,
    soft: bool = False,
    backbone: Place | None = None,
    head: Place | None = None,
    force: bool = False,
    on_error: Refuse = _stop,
) -> Labelling:
    """Write a model-labelled data set into `out`, or go on with the one that is there.

    A bad input is raised, or given to `on_error`. docs/training.md explains the other keywords.
    """
    if per_video < 1 or (frames is not None and frames < 1):
        raise InputError("a video gives 1 frame or more")
    require_extra("train", "label", "torch", "transformers")
    folder, head_path = Path(out), Path(head or SHIPPED_HEAD)
    skipped: list[Path] = []
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    sources = find_pictures(map(Path, given), on_error, skipped.append)
    masks = os.path.abspath(folder / "masks")  # a person may have touched some up
    are_masks = {each for each in sources if Path(os.path.abspath(each)).is_relative_to(masks)}
    sources = [each for each in sources if each not in are_masks]
    skipped += sorted(are_masks)
    settings = hashlib.sha256(head_path.read_bytes()).hexdigest()[:12] + " soft" * soft
    with Item(folder, folder, "labelled").locked():
        require_room(folder)
        found, new = NewSet(folder, settings, soft, force), 0
        chosen = {
            each: _sample(each, per_video, frames, on_error) for each in sources if is_video(each)
        }
        total = len(sources) - len(chosen) + sum(map(len, chosen.values()))
        with progress("Labelling", total, "picture") as bar:

            def wanted() -> Iterator[Unlabelled]:
                for picture in _pictures(sources, chosen, on_error):
                    if found.wants(picture):
                        yield picture
                    else:
                        bar.update()

            for picture, chances in _labelled(wanted(), backbone, head_path):
                try:
                    if found.wants(picture):  # its twin may have been on the way
                        found.add(picture, chances, BACKBONE)
                        new += 1
                except InputError as error:
                    on_error(error)
                bar.update()
    if found.drawn_before:
        doubt = f"{folder}: kept the masks that {found.drawn_before:,} of its photos already had"
        warnings.warn(doubt, InputWarning, stacklevel=2)
    kept = [ModelLabelled(found.image_of(e), found.mask_of(e), e.doubt) for e in found.kept()]
    return Labelling(folder, kept, new, skipped)


def _labelled(
    pictures: Iterator[Unlabelled], backbone: Place | None, head: Path
) -> Iterator[tuple[Unlabelled, np.ndarray]]:
    if (first := next(pictures, None)) is None:
        return
    with waiting(f"loading {BACKBONE}"):
        from ..learn.cores import single_threaded_libraries
        from ..learn.labeller.backbone import Backbone
        from ..learn.labeller.model import Labeller, read_head

        weights = read_head(head)
        labeller = Labeller(Backbone(backbone), weights)
    with single_threaded_libraries():
        yield from parallel_map(lambda p: (p, labeller.chances(p.rgb)), chain([first], pictures))


def _sample(source: Path, count: int, most: int | None, refuse: Refuse) -> list[int]:
    """Of a damaged video, it takes frames from before the damage."""

    def frames() -> Iterator[np.ndarray]:
        try:
            if camera_number(source) is not None:
                raise InputError(f"{source}: a video is read twice, so record a clip of the camera")
            video = Video(source)
            with progress(source.name, most or video.count, "frame") as bar:
                for rgb in islice(video, most):
                    yield rgb
                    bar.update()
        except InputError as error:
            refuse(error)

    return varied_frames(frames(), count)


def _pictures(
    sources: list[Path], chosen: dict[Path, list[int]], refuse: Refuse
) -> Iterator[Unlabelled]:
    for source in sources:
        try:
            if source not in chosen:
                yield Unlabelled(source, read_rgb(source))
            elif numbers := set(chosen[source]):
                frames = enumerate(islice(Video(source), max(numbers) + 1))
                yield from (Unlabelled(source, rgb, at) for at, rgb in frames if at in numbers)
        except InputError as error:
            refuse(error)
