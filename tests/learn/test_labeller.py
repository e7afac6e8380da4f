"""The real labeller. Its backbone is fetched from Hugging Face, and the tests fail without it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate.cli import main
from skingate.learn.labeller import BACKBONE

pytestmark = pytest.mark.torch

ASTRONAUT = Path(__file__).parents[2] / "samples/astronaut.jpg"


def test_it_finds_the_face_and_not_the_orange_suit(tmp_path):
    (picture,) = skingate.label(ASTRONAUT, tmp_path).pictures
    mask = np.asarray(Image.open(picture.mask)) > 0
    assert mask.shape == (512, 512)
    assert mask[115:135, 190:210].mean() > 0.95  # a cheek
    assert mask[220:].mean() < 0.005


def test_any_shape_of_picture_gets_its_mask(tmp_path, noise):
    for size in (1, 1), (2, 3000), (3000, 2):
        Image.fromarray(noise(*size)).save(tmp_path / f"{size[0]}.png")
    skingate.label(tmp_path, tmp_path / "set")
    assert len([example.load() for example in skingate.open_dataset(tmp_path / "set")]) == 3


def test_the_backbone_loads_from_a_folder(tmp_path):
    from huggingface_hub import hf_hub_download

    for name in "config.json", "model.safetensors":
        with pytest.raises(skingate.InputError, match="must hold"):
            skingate.label(ASTRONAUT, tmp_path / "set", backbone=tmp_path)
        (tmp_path / name).symlink_to(hf_hub_download(BACKBONE, name))
    assert skingate.label(ASTRONAUT, tmp_path / "set", backbone=tmp_path).new == 1


def test_weights_that_cannot_be_fetched_are_one_line(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    command = [sys.executable, "-m", "skingate", "label", ASTRONAUT, "--out", tmp_path]
    ran = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, "could not be fetched" in line, "--backbone" in line) == (2, True, True)


def test_a_file_that_is_no_head_is_refused(tmp_path):
    with pytest.raises(skingate.InputError, match="is not a head"):
        skingate.label(ASTRONAUT, tmp_path, head=ASTRONAUT)


def test_a_new_head_learns_its_masks(tmp_path, capsys):
    """Here the orange suit is called skin, which the shipped head denies."""
    rgb = skingate.read_rgb(ASTRONAUT)
    suit = (rgb[..., 0] > rgb[..., 2].astype(int) + 90) & (np.arange(512) > 220)[:, None]
    for folder, picture in ("images", rgb), ("masks", suit):
        (tmp_path / folder).mkdir()
        Image.fromarray(picture).save(tmp_path / folder / "a.png")
    head = tmp_path / "head.safetensors"
    command = ["train", "labeller", str(tmp_path), "--out", str(head), "--batch", "1", "--json"]
    assert main([*command, "--steps", "1"]) == main([*command, "--steps", "60"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["steps"] == 60
    assert not list(tmp_path.glob("*.checkpoint"))
    (picture,) = skingate.label(ASTRONAUT, tmp_path / "set", head=head).pictures
    assert ((np.asarray(Image.open(picture.mask)) > 0) == suit).mean() > 0.9
