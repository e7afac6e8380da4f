"""The pages, opened as files in Chromium."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import skingate
from skingate.hdl import top_level
from skingate.report import slider

pytestmark = pytest.mark.slow

READ = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"


@pytest.fixture
def browse(here):
    """Open out/report.html. Errors in its script, and any request for more, fail the test."""
    program = shutil.which("chromium")
    assert program, "Chromium is not on PATH: run `make chromium`"
    faults, address = [], (here / "out/report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda sent: sent.url == address or faults.append(sent.url))
        yield lambda: page.goto(address) and page
    assert not faults


def drawn(section, label, shape):
    pixels = section.locator(f"canvas[aria-label={label}]:visible").evaluate(READ)
    return np.reshape(pixels, (*shape[:2], 4))[..., :3]


def test_the_sliders_redraw_the_mask(cli, clip, photo, frames, browse):
    name = '"><img src=x onerror=boom()>.png'
    cli("compare", clip(), photo(name), "--sim", "amaranth")
    page = browse()
    video, still = page.locator("#picture-1"), page.locator("#picture-2")
    seen = set()
    for number, threshold in ((0, 128), (4, 128), (4, 201), (5, 0), (1, 60)):
        video.locator("[name=frame]").fill(str(number))
        video.locator("[name=threshold]").fill(str(threshold))
        frame = frames[number]
        skin = skingate.score(frame, order="rgb") >= threshold
        assert np.array_equal(drawn(video, "Mask", skin.shape)[..., 0], 255 * skin)
        tinted = np.where(skin[..., None], 0.55 * frame + 0.45 * np.array([0, 230, 160]), frame)
        assert np.abs(drawn(video, "Overlay", skin.shape) - tinted).mean() < 10  # a JPEG's error
        assert video.locator("output").first.inner_text() == str(number)
        seen.add(skin.tobytes())
    assert len(seen) == 5

    skin = skingate.detect(frames[0], order="rgb")
    assert np.array_equal(drawn(still, "Mask", skin.shape)[..., 0], 255 * skin)
    assert still.locator("h2").inner_text() == name
    assert still.locator("[name=frame]").count() == 0


def test_a_converter_has_frames_but_no_threshold(cli, clip, frames, browse):
    cli("compare", clip(frames=frames[:2]), "--model", "ycbcr", "--sim", "amaranth")
    page = browse()
    page.locator("[name=frame]").fill("1")
    assert page.locator(".frame:not([hidden])").last.get_attribute("data-label") == "1"
    assert page.locator("[name=threshold]").count() == 0


@pytest.fixture
def broken_circuit(monkeypatch):
    """`compare` builds a circuit whose bound is off by one. Software is left as it is."""

    def build(chain):
        return top_level(skingate.load_model(rule="r > 101"), chain.options)

    monkeypatch.setattr("skingate.sim.bench.for_harness", build)
    return "--rule", "r > 100"


def slide(page, threshold):
    page.locator("[name=threshold]").fill(str(threshold))
    return page.locator("[name=threshold] + output").inner_text()


@pytest.mark.parametrize("stages", ["ising:4", "adapt", "grow open:3 regions", "gray-world ising"])
def test_the_slider_shows_what_detect_gives(cli, photo, rgb, browse, stages):
    options = ["--model", "bayes", *(f"--stage={each}" for each in stages.split())]
    assert cli("compare", photo(), *options, "--threshold", 100).status == 0
    page = browse()
    for threshold in (0, 60, 100, 201, 255):
        said = cli("detect", "face.png", *options, "--threshold", threshold, "--out", "plain").out
        skin = np.array(Image.open("plain/face.mask.png"))
        share = f"{(skin > 0).mean():.1%} skin"
        assert slide(page, threshold) == f"{threshold}: {share} (tested at 100)" and share in said
        assert np.array_equal(drawn(page, "Mask", skin.shape)[..., 0], skin)


def test_a_large_photo_has_its_true_share_and_says_which_threshold_is_shown(
    cli, photo, browse, monkeypatch
):
    monkeypatch.setattr(slider, "_PICTURE_PIXELS", 64 * 4 * 1440)
    pixels = np.zeros((4, 1440, 3), np.uint8)
    pixels[:, ::2] = 200  # shrinking samples only these columns
    cli("compare", photo(pixels=pixels), "--rule", "r > 100", "--stage", "ising:1")
    page = browse()
    model = skingate.load_model(rule="r > 100", stages=["ising:1"], threshold=160)
    skin = skingate.detect(pixels, model, order="rgb")
    assert skin.mean() != skin[::2, ::2].mean()
    assert slide(page, 161).startswith(f"160: {skin.mean():.1%} skin")
    assert np.array_equal(drawn(page, "Mask", (2, 720))[..., 0], 255 * skin[::2, ::2])
    assert "steps of 4" in page.inner_text("#picture-1")


@pytest.mark.parametrize(("stage", "sliders"), [("adapt", 0), ("gray-world", 1), ("ising", 1)])
def test_a_video_has_a_slider_only_where_it_is_true(cli, clip, frames, browse, stage, sliders):
    assert cli("compare", clip(), "--model", "bayes", "--stage", stage).status == 0
    page = browse()
    page.locator("[name=frame]").fill("4")
    assert page.locator("[name=threshold]").count() == sliders
    assert ("no threshold slider" in page.inner_text("#picture-1")) == (not sliders)
    if sliders:
        slide(page, 60)
        model = skingate.load_model("bayes", stages=[stage], threshold=60)
        skin = list(skingate.detect_video(frames, model, order="rgb"))[4].mask
        assert np.array_equal(drawn(page, "Mask", skin.shape)[..., 0], 255 * skin)


# Each number on the page that is spread over two lines.
BROKEN_NUMBERS = r"""() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) {
    for (const found of walker.currentNode.data.matchAll(/\d[\d,.x\u00d7]*\d%?/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      if (range.getClientRects().length > 1) broken.push(found[0]);
    }
  }
  return broken;
}"""


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(BROKEN_NUMBERS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".wide").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )


def count(element, colour):
    seen = np.array(Image.open(io.BytesIO(element.screenshot())).convert("RGB"))
    seen = seen[8:-8, 8:-8]  # the page shows around the corners
    return np.count_nonzero((np.abs(seen - np.array(colour)) < 60).all(2))


def test_a_broken_circuits_one_wrong_pixel_can_be_seen(cli, photo, rgb, browse, broken_circuit):
    pixels = np.zeros((1500, 2000, 3), np.uint8)
    pixels[701, 1234] = 101, 0, 0
    long = photo("a_long_name_" * 6 + ".png", rgb & 0xF0)
    assert cli("compare", photo(pixels=pixels), long, *broken_circuit).status == 1
    page = browse()
    assert page.inner_text("h1") == "Hardware and software differ"
    assert "x=1234 y=701, RGB (101, 0, 0)" in page.inner_text(".fault")
    for width in (400, 700, 1200):
        fits(page, width)
        assert count(page.locator(".difference").first, (255, 220, 0)) > 20
        assert count(page.get_by_alt_text("Software: 1"), (255, 255, 255)) > 20
        assert count(page.get_by_alt_text("Hardware: 0"), (255, 255, 255)) == 0


def test_a_video_opens_at_its_first_wrong_frame(cli, clip, frames, browse, broken_circuit):
    frames = [frame & 0xF0 for frame in frames]
    frames[3][2, 1] = frames[5][0, 0] = 101
    assert cli("compare", clip(frames=frames), *broken_circuit).status == 1
    page = browse()
    assert page.locator("[name=frame] + output").inner_text() == "3, mismatches: 1"
    assert "x=1 y=2" in page.locator(".fault:visible").inner_text()


def test_the_page_of_eval_fits_any_width(cli, photo, rgb, browse):
    photo("set/a.png"), photo("set/a_mask.png", rgb[..., 0] > 128)
    assert cli("eval", "set", "--model", "box", "--model", "clean").status == 0
    page = browse()
    for width in (400, 700, 1200):
        fits(page, width)
