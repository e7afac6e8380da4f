from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from skingate import InputError, open_dataset


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Files of one list share a width of their own, so a wrong pairing cannot load."""
    monkeypatch.chdir(tmp_path)

    def write(*groups):
        for width, group in enumerate(groups, 2):
            for path in map(Path, group.split()):
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(np.zeros((1, width), np.uint8)).save(path)

    return write


@pytest.mark.parametrize(
    "pairs",
    [
        ["images/a.jpg masks/a.png", "images/b.tif masks/b.bmp"],
        ["Images/A.JPG MASKS/a.PNG", "Images/café.jpg MASKS/cafe\u0301.png"],
        [
            "images/a.jpg masks/a_mask.png",
            "images/b.jpg masks/b-GT.png",
            "images/c.jpg masks/c.jpg.png",
        ],
        ["images/a.jpg masks/a.png", "images/a_mask.jpg masks/a_mask.png"],
        ["images/x/a.jpg masks/x/a.png", "images/y/a.jpg masks/y/a_mask.png"],
        ["images/x/a.jpg masks/a.png", "images/y/b.jpg masks/z/b.png"],
        ["x/images/a.jpg x/masks/a.png", "y/z/images/a.jpg y/z/masks/a.png"],
        ["a.jpg a_mask.png", "b.jpg b.mask.png"],
    ],
)
def test_layouts(make, pairs):
    make(*pairs)
    widths = {example.name: example.load().skin.shape[1] for example in open_dataset(".")}
    assert widths == {pair.split()[0]: width for width, pair in enumerate(pairs, 2)}


def test_litter_and_link_loops_are_passed_over(make):
    make("images/a.jpg masks/a.png images/.b.jpg images/.cache/c.jpg __MACOSX/images/a.jpg")
    for name in ("images/Thumbs.db", "masks/desktop.ini", "masks/._a.png", "notes.txt"):
        Path(name).write_text("litter")
    Path("images/again").symlink_to(".")
    assert [example.name for example in open_dataset(".")] == ["images/a.jpg"]


def test_folders_by_name(make):
    make("set/photos/a.jpg set/photos/truth/a.png")
    assert len(open_dataset(images="set/photos", masks="set/photos/truth")) == 1
    assert len(open_dataset("set", images="photos", masks="photos/truth")) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["images/a.jpg images/b.jpg masks/a.png"], "images/b.jpg has no mask"),
        (["images/a.jpg masks/a.png masks/b.png"], "masks/b.png has no photo"),
        (["images/a.jpg masks/a.png masks/a_mask.png"], "images/a.jpg has two masks"),
        (["images/x/a.jpg images/y/a.jpg masks/a.png"], "masks/a.png could be the mask of"),
        (["images/a.jpg", "masks/a.png"], "masks/a.png: the mask is 3x1, but images/a.jpg is 2x1"),
        (["x/images/a.jpg x/masks/a.png y/images/a.jpg"], "y/images has no masks/ beside it"),
        (["photos/a.jpg"], "--images and --masks"),
    ],
)
def test_faults_are_named_on_opening(make, files, message):
    make(*files)
    with pytest.raises(InputError, match=message):
        open_dataset(".")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("images/b.HEIC", "cannot be read"),
        ("images/a.mov", "no videos"),
        ("masks/b.exr", "cannot be read"),
    ],
)
def test_media_that_cannot_be_used_are_named(make, name, message):
    make("images/a.jpg masks/a.png")
    Path(name).write_bytes(b"media")
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        open_dataset(".")


def test_a_broken_file_is_named_on_opening(make):
    make("images/a.jpg masks/a.png")
    Path("masks/a.png").write_bytes(b"")
    with pytest.raises(InputError, match=r"masks/a\.png: the file is empty"):
        open_dataset(".")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a data set"),
        ({"images": "images"}, "both --images and --masks"),
        ({"path": "lost"}, "lost: no such folder"),
        ({"images": "images", "masks": "lost"}, "lost: No such file"),
        ({"path": ".", "ignore": "grey"}, "a number or R,G,B"),
        ({"path": ".", "columns": "r,g,b,label"}, "for pixel tables"),
        ({"path": ".", "skin_label": (1, 2)}, "several labels as a list"),
        ({"path": ".", "skin_label": [1, 2], "ignore": 2}, "2 is given to both"),
        ({"path": ".", "skin_label": 1, "cut_out": "black"}, "only one of"),
        ({"path": ".", "cut_out": "red"}, "black or white"),
        ({"path": ".", "masks_on": "upright"}, "shown or stored"),
    ],
)
def test_wrong_options(make, options, message):
    make("images/a.jpg masks/a.png")
    with pytest.raises(InputError, match=message):
        open_dataset(**options)
