"""Every command builds all that was asked for, or refuses before it builds anything."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate import InputError, load_model
from skingate.cli import main
from skingate.golden.stages import STAGES, Phase
from skingate.hdl import Options, compatibility, top_level

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
NETWORK = Path(__file__).parents[1] / "models/released/context-small.toml"

PRODUCTS = " or ".join(f"(r-{n})*(g-{n})*(b-{n})*(r+{n})>{n}" for n in range(1, 40))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a small photo and its mask."""
    photo = Image.open(Path(__file__).parents[2] / "samples/astronaut.jpg").resize((32, 24))
    monkeypatch.chdir(tmp_path)
    for name, picture in {"images": photo, "masks": Image.new("L", photo.size, 255)}.items():
        Path(name).mkdir()
        picture.save(f"{name}/a.png")
    return tmp_path


@pytest.fixture
def refusal(folder, capsys):
    def run(command, *more):
        assert main([*command.split(), *more]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert not list(folder.glob("out/*"))
        return line

    return run


@pytest.mark.parametrize(
    "command",
    [
        "export --size 32x24",
        "compare images/a.png",
        "verify",
        "build --board icebreaker",
        "run images/a.png --port sim",
    ],
)
@pytest.mark.parametrize(
    ("options", "stage", "remedy"),
    [
        ("--stage open:9 --output score", "open:9", "--output mask"),
        ("--model clean --output score", "open:9", "--output mask"),
        ("--stage bbox --stage overlay --output mask", "overlay", "--output picture"),
        ("--stage bbox --stage overlay --output score", "overlay", "--output picture"),
    ],
)
def test_a_stage_that_would_be_left_out_is_refused(refusal, command, options, stage, remedy):
    line = refusal(f"{command} {options}")
    assert f"would leave out {stage}," in line and remedy in line


@pytest.mark.parametrize(
    "command", ["eval . --hardware", "build --board icebreaker --design camera"]
)
def test_so_is_an_overlay_where_there_is_no_picture(refusal, command):
    assert "would leave out overlay" in refusal(f"{command} --stage bbox --stage overlay")


@pytest.mark.parametrize("output", ["mask", "score", "picture"])
@pytest.mark.parametrize("finder", [[], ["bbox"]])
def test_a_stage_that_is_accepted_is_built(output, finder):
    def circuits(stages):
        options = Options(output=output, size=(16, 16))
        return top_level(load_model("box", stages=stages), options).component.cascade.circuits

    base = ["smooth", *finder]
    in_hardware = {name for name, stage in STAGES.items() if not stage.software_only}
    for name in in_hardware - {"bbox", "regions", "track", *["overlay"] * (not finder)}:
        try:
            built = circuits(sorted([*base, name], key=lambda each: STAGES[each].phase))
        except InputError as error:
            assert f"would leave out {name}" in str(error)
            assert STAGES[name].phase is Phase.PICTURE or (output, finder) == ("score", [])
        else:
            assert len(built) > len(circuits(base)), name


def test_the_score_of_clean_can_be_had_without_its_opening(noise):
    model, frame = load_model("bayes", stages=["texture", "smooth:5"]), noise(40, 40)
    np.testing.assert_array_equal(model.score(frame), load_model("clean").score(frame))
    assert top_level(model, Options(output="score", size=(40, 40))).latency


def test_an_overlay_makes_the_picture_the_default(folder, capsys):
    stages = ["--model", "box", "--stage", "bbox", "--stage", "overlay", "--json"]
    assert main(["export", "--size", "32x24", *stages]) == 0
    assert "o_r" in json.loads(capsys.readouterr().out)["outputs"]
    assert " o_r," in skingate.export(load_model("box", stages=["bbox", "overlay"]), size=(32, 24))


def test_compare_checks_the_overlay_that_it_saves(folder, monkeypatch):
    command = "compare images/a.png --model box --stage bbox --stage overlay --sim amaranth"
    command += " --size 32x24"
    assert main(command.split()) == 0
    right = np.asarray(Image.open("out/a.overlay.png"))
    monkeypatch.setattr("skingate.golden.stages.overlay.box_colour", lambda _: (1, 2, 3))
    assert main(command.split()) == 1
    np.testing.assert_array_equal(Image.open("out/a.overlay.png"), right)


@pytest.mark.parametrize(
    "command",
    [
        "export --size 65535x65535",
        "export --max-size 65535x100",
        "compare images/a.png --max-size 65535x65535",
        "verify --max-size 65535x65535",
        "build --board ulx3s-85f --max-size 65535x65535",
    ],
)
def test_too_many_buffered_pixels_are_refused(refusal, command):
    line = refusal(f"{command} --model", str(NETWORK))
    assert "152 lines of 65,535 pixels" in line and "--max-size up to 52,631 wide" in line


def test_the_widest_that_the_refusal_names_is_taken():
    network = load_model(NETWORK)
    assert top_level(network, Options(size=(52_631, 65_535))).latency
    with pytest.raises(InputError, match="52,631 wide"):
        top_level(network, Options(size=(52_632, 1)))


def test_too_many_windows_are_refused(refusal):
    line = refusal("export --size 64x64 --lanes 8 --stage ising:16 --stage ising:16 --stage erode")
    assert "264 windows" in line and "--lanes" in line


@pytest.mark.parametrize("more", ["", "--stage open --size 64x64"])
def test_too_large_a_rule_is_refused(refusal, more):
    line = refusal(f"export --lanes 8 {more} --rule", PRODUCTS)
    assert "flip-flops" in line and "--lanes" in line
    assert top_level(load_model(rule=PRODUCTS)).latency


def test_the_manual_has_the_table_of_refusals(pytestconfig):
    assert compatibility.table() in (pytestconfig.rootpath / "docs/ip.md").read_text("utf-8")
