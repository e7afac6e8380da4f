import html
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

import skingate
from skingate.learn.scoring import WORST

RED = ("--rule", "r > 100")


@pytest.fixture
def labelled(photo):
    """A picture one row high, from its red values and its mask's."""

    def save(name, reds, mask):
        photo(f"set/images/{name}.png", np.uint8([[(red, red * 0.7, red * 0.55) for red in reds]]))
        photo(f"set/masks/{name}.png", np.uint8([mask]))

    return save


@pytest.fixture
def two(labelled):
    labelled("light", [250, 250, 250, 150, 0, 250], [255, 255, 255, 0, 0, 128])
    labelled("dark", [110, 60, 60, 0], [255, 255, 255, 0])
    return "set", "--ignore", 128


def cells():
    return set(re.findall('data-label="(.*?)">(.*?)<', Path("out/report.html").read_text("utf-8")))


def test_figures_worked_by_hand(cli, two):
    ran = cli("eval", *two, *RED, "--json")
    figures = ran.json
    assert (ran.status, ran.err) == (0, "")
    assert (figures["images"], figures["pixels"], figures["skin_pixels"]) == (2, 9, 6)
    assert figures["f1_pooled"] == pytest.approx(8 / 11)
    assert figures["f1_mean"] == pytest.approx((6 / 7 + 2 / 4) / 2)
    assert figures["half_exposure"]["f1_pooled"] == pytest.approx(6 / 9)
    assert figures["half_exposure"]["f1_mean"] == pytest.approx(1 / 2)
    assert [each["recall"] for each in figures["lightness"]] == [1 / 3, None, None, 1]
    assert [each["name"] for each in figures["worst"]] == ["images/dark.png", "images/light.png"]
    assert json.loads(Path("out/report.json").read_text()) == figures


def test_several_detectors_keep_their_order_and_get_their_own_names(cli, two):
    chosen = (*RED, "--model", "box", "--rule", "r > 0", "--in-range", "hsv", "0,0,0", "9,9,9")
    figures = cli("eval", *two, *chosen, "--json").json
    assert [each["model"] for each in figures["models"]] == ["rule", "box", "rule (2)", "in-range"]
    assert [each["recall"] for each in figures["models"]][::2] == [4 / 6, 1]
    assert figures["f1_pooled"] == figures["models"][0]["f1_pooled"]
    text = cli("eval", *two, *chosen).out
    assert re.search(r"rule \(2\) +0\.923", text) and "mixes skin tone with exposure" in text


def test_the_page_headlines_the_best_model_and_says_what_was_tested(cli, two):
    chosen = (*RED, "--rule", "r > 0", "--stage", "ising:1", "--standard", "bt709")
    first, best = (ran := cli("eval", *two, *chosen, "--json")).json["models"]
    assert ran.json["f1_pooled"] == first["f1_pooled"] < best["f1_pooled"]
    page = Path("out/report.html").read_text("utf-8")
    assert "<h1>rule (2) on set</h1>" in page and f"<dd>{best['f1_pooled']:.3f}</dd>" in page
    assert {("Stages", "ising:1"), ("Input format", "rgb888"), ("Standard", "bt709")} <= cells()
    assert all("over 33 thresholds" in text for text in (page, cli("eval", *two, *chosen).out))


@pytest.mark.parametrize("stage", [None, "open:5", "majority:5", "grow", "ising", "adapt"])
def test_the_best_threshold_gives_the_f1_that_it_promises(cli, photo, rgb, stage):
    truth = skingate.detect(rgb, "kovac", order="rgb")
    photo("p/a.png"), photo("m/a.png", truth)
    folders = ("--images", "p", "--masks", "m", *(("--stage", stage) if stage else ()))
    first = cli("eval", *folders, "--json").json
    again = cli("eval", *folders, "--threshold", first["best_threshold"], "--json").json
    assert again["f1_pooled"] == first["best_f1_pooled"] > first["f1_pooled"]
    found = skingate.detect(rgb, skingate.load_model(stages=stage or ()), order="rgb")
    assert first["f1_pooled"] == pytest.approx(f1_score(truth.ravel(), found.ravel()))


def test_only_the_worst_pictures_are_drawn(cli, labelled):
    for hits in (5, 1, 9, 3, 7, 2, 8, 4, 6):
        labelled(f"{hits}", [200] * hits + [0] * (9 - hits), [255] * 9)
    worst = cli("eval", "set", *RED, "--json").json["worst"]
    assert [each["name"] for each in worst] == [f"images/{n + 1}.png" for n in range(WORST)]
    assert Path("out/report.html").read_text().count("<img") == 2 * WORST


def test_the_page_holds_all_that_it_shows_and_names_stay_text(cli, labelled):
    labelled('"><i>', [200, 0], [255, 255])
    Path("<b>.toml").write_text('about = "<u>mine"\nrule = "r > g"')
    assert cli("eval", "set", "--model", "<b>.toml", "--model", "box").status == 0
    page = Path("out/report.html").read_text("utf-8")
    assert not re.search("<[biu]>", page)
    assert all(text in html.unescape(page) for text in ('"><i>', "<b>", "<u>mine", "with exposure"))
    assert set(re.findall('(?:src|href)="(.{5})', page)) == {"data:"}
    assert page.count("<polyline") == 4


def test_a_table(cli):
    Path("t.csv").write_text("r,g,b,label\n200,0,0,1\n50,0,0,1\n0,0,0,0\n")
    assert cli("eval", "t.csv", *RED, "--json").json["f1_pooled"] == pytest.approx(2 / 3)
    assert "3 rows of r, g, b, label, where 1 is skin" in cli("eval", "t.csv").out
    assert "ITA" not in Path("out/report.html").read_text("utf-8")


def test_hardware_gives_the_same_figures(cli, two):
    software = cli("eval", *two, "--model", "box", "--json").json
    ran = cli("eval", *two, "--model", "box", "--hardware", "--json")
    assert (ran.status, ran.json["hardware"]) == (0, True)
    assert {("Output", "mask"), ("Interface", "bare"), ("Lanes", "1")} <= cells()
    assert ran.json["models"] == [software["models"][0] | {"mismatches": 0}]


def test_hardware_takes_each_photo_by_itself(cli, photo, rgb):
    for name, gains in ("a", (1, 1, 1)), ("b", (1, 0.7, 0.4)):
        photo(f"{name}.png", np.uint8(rgb * gains))
        photo(f"{name}_mask.png", np.uint8(rgb[..., 0] > 128) * 255)
    arguments = "eval", ".", "--model", "box", "--stage", "gray-world", "--json"
    software, hardware = (cli(*arguments, *more).json for more in ([], ["--hardware"]))
    assert hardware["models"] == [software["models"][0] | {"mismatches": 0}]


def test_hardware_is_what_is_scored_and_a_mismatch_gives_status_1(cli, photo, wrong_software):
    photo("a.png", np.uint8([[(1, 2, 3), (0, 0, 255)]])), photo("a_mask.png", np.uint8([[255, 0]]))
    wrong_software((1, 2, 3))
    ran = cli("eval", ".", "--model", "box", "--hardware", "--sim", "amaranth", "--json")
    assert (ran.status, ran.json["mismatches"], ran.json["recall"]) == (1, 1, 0)
    assert "Hardware and software differ" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["set"], "--ignore"),
        (["set", "--skin-label", 7], "no pixel that counts is labelled as skin"),
        (["set", "--ignore", 128, "--model", "ycbcr"], "only converts colours"),
        (["set", "--ignore", 128, "--sim", "amaranth"], "are for --hardware"),
        ([], "give a data set"),
    ],
)
def test_bad_input_is_one_line_and_no_report(cli, two, arguments, message):
    ran = cli("eval", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err and not Path("out/report.html").exists()


def test_from_python(two):
    rule = skingate.load_model(rule="r > 100")
    result = skingate.evaluate(skingate.open_dataset("set", ignore=128), [rule, "box"])
    assert result.f1_pooled == pytest.approx(8 / 11)
    assert [each.pipeline.name for each in result.models] == ["rule", "box"]


def test_other_commands_do_not_load_the_libraries_of_scoring(photo):
    script = (
        "import sys; from skingate.cli import main; import skingate.report;"
        f"main(['detect', '{photo()}', '--model', 'box']);"
        "sys.exit(str({'sklearn', 'scipy', 'skingate.learn.datasets'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b"set()\n"
