"""`export --stimulus`, and `compare --against`."""

import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import skingate
from skingate import InputError


@pytest.fixture
def small(here, portrait):
    Image.fromarray(small := portrait[8:48, 32:80]).save("photo.png")
    return small


def ycbcr(rgb):
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]]


def lines(form, pixels):
    return "".join(form.format(*each) for each in pixels.reshape(-1, pixels[0, 0].size).tolist())


def against(content, model="ycbcr", name="dump.txt", **more):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return skingate.compare("photo.png", model, against=name, **more)


CHANNELS = {
    "packed hex": lambda p: lines("{:02x}{:02x}{:02x}\n", p),
    "hex columns": lambda p: lines("{:02X} {:02X} {:02X}\r\n", p),
    "$writememh": lambda p: "// 0x00000000\n@0\n" + lines("{:02x}{:02x}{:02x} // a pixel\n", p),
    "C": lambda p: lines("0x{:x}, 0x{:x}, 0x{:x}, ", p),
    "padded decimal": lambda p: lines("{:3} {:3} {:3}\n", p) + "\n\n",
    "a value a line": lambda p: lines("{}\r{}\r{}\r", p),
    "CSV": lambda p: "\ufeffResults 2\n\nY;Cb;Cr\n" + lines('"{}";"{}";"{}"\n', p),
    "OpenCV's order": lambda p: "y,cr,cb\n" + lines("{0},{2},{1}\n", p),
    "a transcript": lambda p: "# run -all\n" + lines("# {} {} {}\n", p),
    "PowerShell": lambda p: lines("{},{},{}\r\n", p).encode("utf-16"),
    "binary": lambda p: lines("{:08b}{:08b}{:08b}\n", p),
    "packed decimal": lambda p: lines("{}\n", p @ [65536, 256, 1]),
    "raw": lambda p: p.tobytes(),
    "planes": lambda p: np.moveaxis(p, 2, 0).tobytes(),
}


@pytest.mark.parametrize("form", CHANNELS)
def test_every_form_of_dump_gives_the_same_result(small, form):
    pixels = ycbcr(small).copy()
    pixels[3, 5, 1] += 9
    found = against(CHANNELS[form](pixels))
    assert np.array_equal(found.hardware, pixels)
    assert (found.mismatches, found.max_error) == (1, 9)
    assert found.first_mismatch.startswith("pixel (5, 3)")


@pytest.mark.parametrize(
    ("form", "white"),
    [("{}\n", 1), ("{:3}\n", 255), ("{:02x}\n", 255), ("{:06x}\n", 2**24 - 1), ("{}", 1)],
)
def test_a_mask_is_any_white_on_black(small, form, white):
    mask = skingate.detect(small, "box", order="rgb")
    assert 0.1 < mask.mean() < 0.9
    text = lines(form, mask * white)
    assert against(text if "\n" in form else (mask * np.uint8(255)).tobytes(), "box").equal
    Image.fromarray(mask * np.uint8(min(white, 255))).save("dump.png")
    assert skingate.compare("photo.png", "box", against="dump.png").equal


def test_a_dump_is_diagnosed(small):
    right = ycbcr(small)
    assert against(right[..., [0, 2, 1]].tobytes()).diagnosis == ["Cb and Cr are swapped."]
    assert against(ycbcr(small[..., ::-1]).tobytes()).diagnosis[0].startswith("R and B")
    late = np.roll(right.reshape(-1, 3), 3, axis=0)
    assert "shifted 3 pixels right" in against(late.tobytes()).diagnosis[0]
    unknown = against("xxxxxx\n" + CHANNELS["packed hex"](right)[7:])
    assert (unknown.mismatches, unknown.diagnosis) == (1, ["The dump has X, Z or U for 1 pixel."])
    noise = np.random.default_rng(0).integers(0, 256, right.shape, np.uint8)
    assert against(noise.tobytes()).diagnosis == []
    assert against((right ^ 1).tobytes(), tolerance=1).equal


def ringed(mask, width):
    return np.pad(mask[width:-width, width:-width], width)


@pytest.mark.parametrize(
    ("stage", "made", "spoil", "words"),
    [
        (
            "erode",
            "erode",
            lambda m: np.roll(m, (2, -1), (0, 1)),
            ["2 lines down and 1 pixel left"],
        ),
        ("erode", "erode", lambda m: ~np.roll(m, (1, 1), (0, 1)), ["shifted", "inverted"]),
        ("erode", "dilate", lambda m: np.roll(m, (1, 1), (0, 1)), ["shifted", "dilate:3 in place"]),
        ("dilate", "dilate", lambda m: ringed(m, 2), ["within 2 pixels"]),
        ("dilate", "dilate", lambda m: ~ringed(m, 1), ["within 1 pixel", "inverted"]),
        ("dilate", "dilate", lambda m: ~m ^ np.eye(40, 48, 9, bool), ["inverted", "another cause"]),
        ("erode", "erode", np.ones_like, ["always 1"]),
        ("majority", "majority", lambda m: m, []),
    ],
)
def test_faults_in_windows_are_told_apart_when_they_come_together(small, stage, made, spoil, words):
    mask = skingate.detect("photo.png", skingate.load_model("box", stages=[f"{made}:3"]))
    rows = "\n".join("".join(map(str, row)) for row in spoil(mask).astype(int))
    found = against(rows, skingate.load_model("box", stages=[f"{stage}:3"])).diagnosis
    assert len(found) == len(words) and all(map(str.__contains__, found, words, strict=True)), found


def test_a_vote_that_is_off_by_one(small):
    mask = skingate.detect("photo.png", "box").astype(np.uint8)
    votes = cv2.boxFilter(mask, -1, (3, 3), normalize=False, borderType=cv2.BORDER_REPLICATE)
    found = against((votes >= 4).tobytes(), skingate.load_model("box", stages=["majority:3"]))
    assert found.diagnosis == ["A bound is off by one: majority:3 asks for 4 votes."]


@pytest.mark.parametrize(
    ("content", "model", "message"),
    [
        ("", "box", "has 0 values, and 48x40 is 1,920 pixels"),
        ("1\n" * 46 * 38, "box", "lack the frame's borders"),
        ("1\n" * 1923, "box", "has 1,923 values"),
        ("0\n" * 1919 + "128\n", "box", "this one has 128"),
        ("0\n" * 5 + "-3\n", "box", "line 6 has '-'"),
        ("1.0\n" * 1920, "box", "line 1 has '.'"),
        ("300 0 0\n" * 1920, "ycbcr", "300, which does not fit 8 bits"),
        (b"\0" * 100, "ycbcr", "has 100 values"),
        (b"0" * 10**6, "box", "far too many"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 50 else "",
)
def test_a_bad_dump_gets_its_cause(small, content, model, message):
    with pytest.raises(InputError, match=f"dump.txt: .*{message}"):
        against(content, model)


BENCH = """
module bench;
  reg [23:0] stimulus [0:1919], expected [0:1919], pixel;
  wire [7:0] y, cb, cr;
  integer at, dump;
  convert convert (5'dFAULT, pixel[23:16], pixel[15:8], pixel[7:0], y, cb, cr);
  initial begin
    $readmemh("out/skingate.stimulus.hex", stimulus);
    $readmemh("out/skingate.expected.hex", expected);
    dump = $fopen("dump.txt");
    for (at = 0; at < 1920; at = at + 1) begin
      pixel = stimulus[at];
      #1 $fdisplay(dump, "%d %d %d", y, cb, cr);
      if ({y, cb, cr} !== expected[at]) $display("wrong");
    end
  end
endmodule
"""


@pytest.mark.parametrize(("fault", "named"), [(0, []), (5, ["truncation"])])
def test_stimulus_goes_through_another_simulator_and_comes_back(cli, small, fault, named):
    assert cli("export", "--model", "ycbcr", "--stimulus", "photo.png").status == 0
    assert np.array_equal(np.loadtxt("out/skingate.stimulus.txt"), small.reshape(-1, 3))
    assert np.array_equal(np.loadtxt("out/skingate.expected.txt"), ycbcr(small).reshape(-1, 3))
    Path("bench.v").write_text(BENCH.replace("FAULT", str(fault)))
    rtl = Path(__file__).with_name("rtl")
    subprocess.run(["iverilog", f"-I{rtl}", "bench.v", rtl / "convert.v"], check=True)
    wrong = subprocess.check_output(["vvp", "a.out"], text=True).count("wrong")
    ran = cli("compare", "photo.png", "--model", "ycbcr", "--against", "dump.txt", "--json")
    assert (ran.status, ran.json["mismatches"], ran.json["faults"]) == (bool(fault), wrong, named)
    assert ran.json["form"] == "decimal text"


def test_stimulus_replaces_only_its_own_files(cli, small):
    arguments = "export", "--model", "box", "--stage", "erode:3", "--stimulus", "photo.png"
    assert cli(*arguments).status == cli(*arguments).status == 0
    ran = cli("compare", "photo.png", *arguments[1:5], "--against", "out/skingate.expected.hex")
    assert ran.status == 0
    Path("out/skingate.expected.txt").write_text("mine")
    assert "not written by skingate" in cli(*arguments).err
    assert Path("out/skingate.expected.txt").read_text() == "mine"


def test_no_result_replaces_the_dump(cli, small):
    assert cli("compare", "photo.png", "--model", "box").status == 0
    before = Path("out/photo.sw.png").read_bytes()
    assert cli("compare", "photo.png", "--against", "out/photo.sw.png").status == 1
    assert Path("out/photo.sw.png").read_bytes() == before
