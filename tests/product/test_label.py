"""What `label` writes. A colour rule stands in for the model, so none of this needs PyTorch."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import skingate
from skingate.labelled import labelling
from skingate.learn import frame_sample
from skingate.learn.frame_sample import varied_frames


def chances(rgb):
    return (3 * (rgb[..., 0].astype(int) - rgb[..., 2])).clip(0, 255).astype(np.uint8)


@pytest.fixture
def asked(monkeypatch):
    """The stems that the stand-in has labelled."""
    stems = []

    def labelled(pictures, backbone, head):
        for picture in pictures:
            stems.append(picture.stem)
            yield picture, chances(picture.rgb)

    monkeypatch.setattr(labelling, "_labelled", labelled)
    monkeypatch.setattr(labelling, "require_extra", lambda *_: None)
    return stems


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


def assert_is_right(folder, count):
    data = skingate.open_dataset(folder)
    assert len(data) == data.model_labelled == count
    for each in (example.load() for example in data):
        assert np.array_equal(each.skin, chances(each.rgb) >= 128)


def test_photos_and_video_become_an_ordinary_set(cli, asked, photo, clip):
    photo("photos/a.jpg")
    Path("photos/notes.txt").write_text("")
    ran = cli("label", clip(), "photos", "--out", "set", "--per-video", 3)
    assert (ran.status, "model-labelled" in ran.out, "notes.txt" in ran.out) == (0, True, True)
    assert Path("set/images/a.jpg").read_bytes() == Path("photos/a.jpg").read_bytes()
    assert set(np.unique(Image.open("set/masks/a.png"))) == {0, 255}
    assert_is_right("set", 4)
    sheet = Path("set/contact-sheet.html").read_text()
    assert sheet.count("<img") == 4 and all(name in sheet for name in names("set/images"))


def test_eval_says_when_masks_are_a_models(cli, asked, photo, rgb):
    cli("label", photo(), "--out", "set")
    assert "The masks are model-labelled" in cli("eval", "set").out
    photo("set/images/b.png"), photo("set/masks/b.png", rgb[..., 0] > 128)
    assert cli("eval", "set", "--json").json["model_labelled"] == 1
    assert "1 of the 2 masks are model-labelled" in Path("out/report.html").read_text()
    photo("set/masks/face.png", rgb[..., 0] > 128)
    assert "model-labelled" not in cli("eval", "set").out


@pytest.mark.parametrize("deleted", [["images"], ["masks"], ["images", "masks"]])
def test_a_deleted_picture_stays_out(cli, asked, photo, frames, deleted):
    inputs = [photo(f"{at}.png", frame) for at, frame in enumerate(frames[:3])]
    cli("label", *inputs, "--out", "set")
    for folder in deleted:
        Path("set", folder, "1.png").unlink()
    again = cli("label", *inputs, "--out", "set", "--json").json
    assert (again["pictures"], again["new"], len(asked)) == (2, 0, 3)
    scored = cli("eval", "set", "--json")
    assert (scored.json["images"], "left out 1" in scored.err) == (2, len(deleted) == 1)


@pytest.mark.parametrize("lost_bytes", [1, 40, None])
def test_a_killed_run_goes_on(cli, asked, photo, frames, clip, lost_bytes):
    inputs = [photo("a.jpg"), clip()]
    cli("label", *inputs, "--out", "set")
    whole, log = names("set"), Path("set/labelled.jsonl")
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[:4])[:-lost_bytes] if lost_bytes else b"")
    asked.clear()
    assert cli("label", *inputs, "--out", "set").status == 0
    assert len(asked) == (4 if lost_bytes else 7)
    assert (names("set"), log.read_bytes()) == (whole, b"".join(lines))


def test_names_that_clash_are_kept_apart(cli, asked, photo, frames):
    clashing = ["x/a.png", "y/a.png", "y/A.jpg", "a-2.png", "a.png.jpg", ".b.png", "a_mask.png"]
    inputs = [photo(name, np.roll(frames[0], at, 0)) for at, name in enumerate(clashing)]
    for each in inputs:  # so that later runs meet the names of earlier ones
        assert cli("label", each, "--out", "set").status == 0
    assert cli("label", ".", *inputs, "--out", "set", "--json").json["new"] == 0
    assert_is_right("set", len(inputs))


def test_a_turned_photo_needs_no_option(cli, asked, rgb):
    for tag in range(2, 9):
        exif = Image.Exif()
        exif[0x112] = tag
        Image.fromarray(rgb[:20, :20]).save(f"{tag}.jpg", exif=exif)
    cli("label", ".", "--out", "set")
    assert_is_right("set", 7)


@pytest.mark.parametrize("own", ["a.png", "A.bmp", "a_mask.png"])
def test_photos_are_labelled_in_place_and_a_persons_masks_are_kept(cli, asked, photo, rgb, own):
    for name in "a.png", "x/b.png", "y/b.png":
        photo(f"set/images/{name}")
    drawn = photo(f"set/masks/{own}", rgb[..., 0] > 128).read_bytes()
    ran = cli("label", "set", "--out", "set")
    assert (ran.status, "kept the masks that 1 of" in ran.err, own in ran.out) == (0, True, True)
    assert Path("set/masks", own).read_bytes() == drawn
    assert names("set/masks") == [own, "x/b.png", "y/b.png"]
    assert len(skingate.open_dataset("set")) == 3


@pytest.mark.parametrize("option", [{"black_is_skin": True}, {"skin_label": 1}])
def test_options_for_other_masks_do_not_change_a_models(cli, asked, photo, rgb, option):
    cli("label", photo(), "--out", "set")
    with pytest.warns(skingate.InputWarning, match="white is skin"):
        (example,) = skingate.open_dataset("set", **option)
    assert np.array_equal(example.load().skin, chances(rgb) >= 128)


def test_soft_masks_are_read_as_such(cli, asked, photo, rgb):
    cli("label", photo(), "--out", "set", "--soft")
    assert np.array_equal(skingate.open_dataset("set")[0].load().soft, chances(rgb))
    assert "choose another --out" in cli("label", "face.png", "--out", "set").err


def test_a_bad_input_costs_only_itself(cli, asked, photo):
    Path("bad.jpg").write_text("text"), Path("bad.mp4").write_text("text")
    ran = cli("label", "bad.jpg", "bad.mp4", "camera:0", "none.png", photo(), "--json")
    assert (ran.status, len(ran.json["errors"]), ran.json["pictures"]) == (2, 4, 1)
    with pytest.raises(skingate.InputError, match=r"bad\.jpg"):
        skingate.label("bad.jpg", "other")


@pytest.mark.parametrize("name", ["contact-sheet.html", "labelled.jsonl"])
def test_a_persons_own_file_is_not_replaced(cli, asked, photo, name):
    Path("out").mkdir(), Path("out", name).write_text("mine")
    assert cli("label", photo()).status == 2
    assert (Path("out", name).read_text(), asked) == ("mine", [])


def test_a_name_stays_text_on_the_sheet(cli, asked, photo):
    cli("label", photo('<b a="x">#?.png'))
    sheet = Path("out/contact-sheet.html").read_text()
    assert "<b a=" not in sheet and 'href="images/%3Cb%20a%3D%22x%22%3E%23%3F.png"' in sheet
    assert json.loads(Path("out/labelled.jsonl").read_text())["image"] == '<b a="x">#?.png'


def test_a_missing_extra_is_one_line(cli, photo, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    ran = cli("label", photo())
    assert (ran.status, ran.err.count("\n"), "pip install" in ran.err) == (2, 1, True)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=8))
def test_the_sample_has_every_scene_however_short(lengths):
    scenes = np.repeat(np.arange(len(lengths)), lengths)
    frames = (np.full((6, 8, 3), 30 * scene, np.uint8) for scene in scenes)
    assert scenes[varied_frames(frames, 8)].tolist() == list(range(len(lengths)))


def test_a_long_video_is_sampled_to_its_end(monkeypatch):
    monkeypatch.setattr(frame_sample, "_MOST_HELD", 16)
    chosen = varied_frames((np.full((2, 2, 3), at, np.uint8) for at in range(250)), 3)
    assert chosen[0] == 0 and 100 < chosen[1] < 150 and chosen[2] > 230
