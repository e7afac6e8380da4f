"""The page that `label` writes, on which a person finds the bad masks."""

import os
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np
from PIL import Image

from ..labelled.labelling import Labelling, ModelLabelled
from ..learn.labeller import BACKBONE
from ..software.views import marked
from ..support.parallel import parallel_map
from ..support.pictures import data_address, opened, read_with_doubt
from .render import write_page

NAME = "contact-sheet.html"
_SIDE = 320


def write_contact_sheet(labelling: Labelling) -> Path:
    folder = labelling.folder
    pictures = sorted(labelling.pictures, key=lambda each: -each.doubt)
    return write_page(
        folder / NAME,
        "contact_sheet.html",
        folder=str(folder),
        backbone=BACKBONE,
        pictures=list(zip(pictures, parallel_map(_thumbnail, pictures), strict=True)),
        inside=lambda path: path.relative_to(folder).as_posix(),
        link=lambda path: quote(os.fsencode(path.relative_to(folder).as_posix())),
    )


def _thumbnail(picture: ModelLabelled) -> str:
    rgb, _ = read_with_doubt(picture.image)
    scale = _SIDE / max(rgb.shape[:2])
    size = [max(1, round(side * scale)) for side in rgb.shape[1::-1]]
    with opened(picture.mask) as file:
        mask = np.asarray(file.convert("L"))
    rgb, mask = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (rgb, mask))
    return data_address(Image.fromarray(marked(rgb, mask >= 128, (), 1)), "JPEG")
