import base64
import io
import os
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from PIL import Image

from skingate import Comparison, load_model
from skingate.report import Entry, chroma, entry, page
from skingate.report.faults import difference_panel

QUICK = ("--model", "box", "--sim", "amaranth")


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path("out/report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


def decode(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB"))


def test_the_page_holds_all_that_it_shows(cli, photo):
    cli("compare", photo(), *QUICK)
    shown = Page()
    assert [shown.tags.count(tag) for tag in ("img", "image", "use")] == [7, 1, 1]
    assert all(link.startswith(("data:", "#")) for link in shown.links)
    assert "Hardware equals software" in shown.text


def test_names_stay_text(cli, photo):
    Path("<b>.toml").write_text('about = "<u>mine</u>"\nrule = "r > g"')
    inputs = [photo('"><i>&amp;.png'), photo(os.fsdecode(b"caf\xe9.png")), "<s>.png"]
    cli("compare", *inputs, "--model", "<b>.toml", "--sim", "amaranth")
    shown = Page()
    assert {"b", "i", "s", "u"}.isdisjoint(shown.tags)
    assert all(text in shown.text for text in ('"><i>&amp;', "<b>", "<u>mine</u>", "<s>", "caf"))


def test_a_long_batch_still_draws_the_picture_that_differs(
    cli, photo, rgb, monkeypatch, wrong_software
):
    monkeypatch.setattr(page, "MOST_DRAWN", 1)
    wrong_software((1, 2, 3))
    bad = np.array([[[1, 2, 3]]], np.uint8)
    cli("compare", photo("a.png", rgb[:1]), photo("b.png", rgb[:1]), photo("c.png", bad), *QUICK)
    shown = Page()
    assert [link for link in shown.links if "picture-" in link] == ["#picture-1", "#picture-3"]
    assert "b.png" in shown.text


def test_a_long_video_keeps_an_even_sample_and_its_first_fault(rgb):
    mask, video = np.zeros(rgb.shape[:2], bool), Entry("long", True, True)
    for number in range(300):
        video.add(rgb, Comparison(mask, mask, mask, number in (37, 41), 0, None), None)
        assert len(video.frames) <= entry.MOST_FRAMES
    assert [frame.number for frame in video.frames] == sorted([*range(0, 300, 16), 37])
    assert (video.count, video.mismatches) == (300, 2)


def test_inputs_that_are_not_drawn_lead_to_their_files(cli, photo, monkeypatch, wrong_software):
    monkeypatch.setattr(page, "MOST_DRAWN", 1)
    wrong_software((1, 2, 3))
    stems = ["a", "javascript:b", 'c #?%41"', "café"]
    cli("compare", *(photo(f"{stem}.png", np.uint8([[[1, 2, 3]]])) for stem in stems), *QUICK)
    links = {link for link in Page().links if not link.startswith("data:")}
    assert {link for link in links if "#" in link} == {"#picture-1", "#boundary"}
    files = links - {"#picture-1", "#boundary"}
    assert all(re.fullmatch(r"[\w.%]+", link) for link in files)
    assert {os.fsdecode(unquote_to_bytes(link)) for link in files} == {
        f"{stem}.{side}.png" for stem in stems for side in ("hw", "sw", "diff")
    }


def listed():
    return dict(
        re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", Path("out/report.html").read_text("utf-8"))
    )


def test_the_page_says_what_was_tested(cli, photo):
    detector = "--stage", "erode:5", "--threshold", 60, "--standard", "bt709", "--input", "rgb565"
    circuit = "--lanes", 2, "--size", "24x20", "--family", "ecp5", "--output", "picture"
    assert cli("compare", photo(), *QUICK, *detector, *circuit, "--stalls").status == 0
    assert listed().items() >= {
        ("Stages", "erode:5"),
        ("Threshold", "60"),
        ("Input format", "rgb565"),
        ("Standard", "bt709"),
        ("Output", "picture"),
        ("Interface", "stream"),
        ("Lanes", "2"),
        ("Size", "24x20"),
        ("Family", "ecp5"),
        ("Tunable", "no"),
    }


@pytest.mark.slow
def test_a_boards_page_says_what_was_tested(cli, photo):
    assert cli("run", photo(), "--port", "sim", "--tunable", "--output", "score").status == 0
    assert listed().items() >= {("Output", "score"), ("Tunable", "yes"), ("Stages", "none")}


def test_the_final_mask_and_the_boxes_are_drawn_on_the_picture(cli, photo):
    pixels = np.zeros((100, 1500, 3), np.uint8)
    pixels[30:90, 300:600] = pixels[30:36, 900:1200] = 200, 0, 0  # `open` removes the second
    stages = "--stage", "open:9", "--stage", "regions"
    assert cli("compare", photo(pixels=pixels), "--rule", "r > 99", *stages).status == 0
    (address,) = re.findall(
        'class="result" src="(.*?)"', Path("out/report.html").read_text("utf-8")
    )
    drawn = decode(address)  # a third of the size
    tinted, box, plain = (110, 103, 72), (255, 220, 0), (200, 0, 0)
    np.testing.assert_allclose(drawn[[20, 10], 150], [tinted, box], atol=50)
    assert drawn[10, 350, 1] < plain[1] + 50


def test_one_wrong_pixel_survives_shrinking():
    wrong = np.zeros((40, 30_001), bool)
    wrong[-1, -1] = True
    shown = decode(difference_panel(wrong).address)
    assert np.argwhere((shown == (255, 64, 80)).all(2)).tolist() == [[0, shown.shape[1] - 1]]


def test_a_chroma_box_is_drawn_exactly():
    found = chroma.boundary(load_model(rule="77 <= cb <= 127 and 133 <= cr <= 173"))
    box = np.zeros((256, 256), bool)
    box[133:174, 77:128] = True
    assert np.array_equal(found.some, box)
    assert not found.depends_on_luma


def test_a_detector_that_uses_luma_gets_two_boundaries():
    found = chroma.boundary(load_model(rule="cr > 170 or cr > 150 and y > 190"))
    assert found.depends_on_luma
    assert found.some[[140, 160, 180], 110].tolist() == [False, True, True]
    assert found.most[[140, 160, 180], 110].tolist() == [False, False, True]


def test_the_outline_follows_cell_edges():
    grid = np.zeros((256, 256), bool)
    grid[0, 255] = True
    edges = set(chroma.outline(grid).split("M")[1:])
    assert edges == {"255 0v1", "256 0v1", "255 0h1", "255 1h1"}


@pytest.mark.parametrize(("colour", "cell"), [((255, 0, 0), [255, 85]), ((9, 9, 9), [128, 128])])
def test_the_histogram_is_indexed_by_cr_then_cb(colour, cell):
    counts = chroma.histogram(np.full((2, 3, 3), colour, np.uint8))
    assert np.argwhere(counts == 6).tolist() == [cell]
    plot = chroma.plot(counts, None)
    assert 0 <= cell[0] - plot.cr < plot.span
    assert 0 <= cell[1] - plot.cb < plot.span
