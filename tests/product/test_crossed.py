"""Every feature with every other: a combination equals golden, or is refused at once and truly."""

import random
import re
import subprocess
from dataclasses import dataclass, replace
from itertools import combinations, cycle
from pathlib import Path

import numpy as np
import pytest
from amaranth import Fragment, Shape
from amaranth.lib.memory import Memory
from PIL import Image

from skingate import build, load_model
from skingate.boards.board import BOARDS
from skingate.golden import Pipeline
from skingate.golden.stages import STAGES
from skingate.hardware.attached import attach
from skingate.hdl import Options
from skingate.ip import Bundle
from skingate.sim import Bench
from skingate.sim.primitives import with_models
from skingate.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

CONVERTERS = ("ycbcr", "hsv")
NETWORKS = ("network", "previous-frame-network")
APART = ("overlay", "ising", "grow", "pcnn", "track")  # they need settings, or another stage
AXES = {
    "engine": ("kovac", "ellipse", "hsu", "bayes-small", *NETWORKS, "kmeans", *CONVERTERS),
    "stages": (
        "",
        *(name for name, stage in STAGES.items() if not (stage.software_only or name in APART)),
        "ising:1",
        "grow:2",
        "bbox overlay",
        "regions:2 overlay",
        "regions:rgb track overlay",
        "white-patch smooth:5 close bbox",
    ),
    "interface": ("bare", "stream", "axis", "video"),
    "input": ("rgb888", "rgb565", "ycbcr422"),
    "output": ("mask", "score", "picture"),
    "lanes": (1, 2, 4, 8),
    "tunable": (False, True),
    "sizing": (None, "size", "max_size"),
    "family": (None, "ecp5", "ice40"),
    "simulator": ("amaranth", "compiled", "cocotb", "netlist", "testbench"),
}
DRAWING = "overlay tint pixelate blackout"
SIZE = 22, 13  # its lines leave lanes spare


@dataclass(frozen=True)
class Case:
    engine: str
    stages: str
    interface: str
    input: str
    output: str
    lanes: int
    tunable: bool
    sizing: str | None
    family: str | None
    simulator: str

    def __str__(self):
        return "-".join(str(each).replace(" ", "+") for each in vars(self).values())

    def has(self, names):
        return any(name in self.stages for name in names.split())

    @property
    def options(self):
        size = {self.sizing: SIZE} if self.sizing else {}
        return Options(
            self.interface, self.output, self.lanes, self.tunable, family=self.family, **size
        )

    @property
    def reasons(self):
        """The limits in the docs that it breaks, each as words that its refusal must have."""
        converts, network = self.engine in CONVERTERS, "network" in self.engine
        staged = bool(self.stages) or network
        harness, lanes = self.simulator != "testbench", self.lanes > 1
        measured = (is_video := self.interface == "video") and self.sizing == "max_size"
        no_mask = self.output == "score" and not self.has("bbox regions")
        on_mask = self.has("erode dilate open close majority grow pcnn steady")
        unseen = (no_mask and on_mask) or (self.has(DRAWING) and self.output != "picture")
        late = self.output == "picture" or self.has(f"texture adapt grow {DRAWING}")
        limits = {
            "k-means": self.engine == "kmeans",
            "converter takes no stages": converts and self.stages,
            "converter gives its three channels": converts and self.output != "mask",
            "converter has nothing to tune": converts and self.tunable,
            "would leave out": unseen,
            "need the frame's size": staged and not (self.sizing or harness),
            "one lane": lanes and self.has("regions adapt"),
            "lanes need a --size that it halves": lanes and network,
            "part of its last beat": staged and measured and SIZE[0] % self.lanes,
            "use --previous-frame": self.engine == "network" and late and not is_video,
        }
        return [words for words, broken in limits.items() if broken]

    @property
    def refusal(self):
        return "|".join(self.reasons) or None


def draw(pick, broken, axes):
    """A case that breaks so many limits: features change at random until it does."""
    case = Case(**{name: pick.choice(values) for name, values in axes.items()})
    while distance := abs(len(case.reasons) - broken):
        name = pick.choice(list(axes))
        other = replace(case, **{name: pick.choice(axes[name])})
        if abs(len(other.reasons) - broken) < distance or pick.random() < 0.1:
            case = other
    return case


def sample(count, seed, broken=0, **narrowed):
    """Of many cases, each time the one that brings the most new pairs of features."""
    pick, seen, chosen = random.Random(seed), set(), []
    drawn = (draw(pick, broken, AXES | narrowed) for _ in range(6 * count))
    pool = {case: set(combinations(vars(case).items(), 2)) for case in drawn}
    for _ in range(count):
        chosen.append(max(pool, key=lambda case: len(pool[case] - seen)))
        seen |= pool.pop(chosen[-1])
    return chosen


@pytest.fixture(scope="module")
def pipeline_of(random_network):
    engines = {name: load_model(name) for name in AXES["engine"] if name not in NETWORKS}
    engines["network"] = Pipeline(random_network(2, depth=3, top_level=1, word=4))
    engines[NETWORKS[1]] = replace(engines["network"], previous_frame=True)
    return lambda case: load_model(
        engines[case.engine], stages=case.stages.split(), input=case.input
    )


def frames_for(case):
    """Views of a face, with the blue around it."""
    photo = Image.open(Path(__file__).parents[2] / "samples/astronaut.jpg")
    sizes = [SIZE] * 3 if case.sizing == "size" else [SIZE, (2, 1), (10, 7), SIZE, SIZE]
    if case.interface == "video" and case.sizing != "size":
        # DE shows only whole beats, and it takes two lines to show a line's period.
        sizes = [(max(w - w % case.lanes, case.lanes), max(h, 2)) for w, h in sizes]
    boxes = [(130 + 3 * at, 70, 310, 190 - at) for at in range(len(sizes))]
    views = zip(sizes, boxes, strict=True)
    return [np.asarray(photo.resize(size, Image.BOX, box)) for size, box in views]


def balanced(pipeline, frame):
    """The threshold that halves `frame`, for a random network, or if no skin would be left."""
    if pipeline.is_converter or (pipeline.mask(frame).any() and not pipeline.is_network):
        return pipeline
    tries = (replace(pipeline, threshold=each) for each in range(0, 256, 4))
    return min(tries, key=lambda each: abs(each.mask(frame).mean() - 0.5))


def check_verdict(case, pipeline_of):
    """Describing the circuit settles it, before any elaboration or tool."""
    try:
        pipeline, options = pipeline_of(case), case.options
        if case.simulator == "testbench":
            Bundle(pipeline, options)
        else:
            Bench(pipeline, options, "amaranth")
    except InputError as refusal:
        assert case.refusal and re.search(case.refusal, str(refusal)), (case, refusal)
    else:
        assert not case.reasons, case


def check_equal(case, pipeline_of, folder):
    pipeline, options, frames = pipeline_of(case), case.options, frames_for(case)
    if case.simulator == "testbench":
        for name, text in Bundle(pipeline, options).files().items():
            (folder / name).write_text(text, "utf-8")
        return run_testbench(folder)
    pipeline = balanced(pipeline, frames[-1])
    if not (pipeline.is_per_pixel or case.sizing):  # the default is large, and slow to build
        options = replace(options, max_size=(304, 20))
    with Bench(pipeline, options, case.simulator, stalls=case.interface != "video") as bench:
        found = bench.send(*frames)
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert bench.result.pixels == sum(frame.size // 3 for frame in frames)
    assert all(np.ptp(plane) for plane in found[-1].values()), "an output did not vary"


def memory_with_junk(*, shape, depth, init, attrs):
    """Synthesis is not told that a RAM without contents starts as zeros, so none may need it."""
    junk = random.Random(depth)
    words = (junk.getrandbits(Shape.cast(shape).width) for _ in range(depth))
    init = init or map(getattr(shape, "from_bits", int), words)
    return Memory(shape=shape, depth=depth, init=init, attrs=attrs)


def run_testbench(folder):
    module = folder / "skingate.v"
    module.write_text(with_models(module.read_text("utf-8")), "utf-8")
    subprocess.run(["iverilog", "-g2005", "skingate_tb.v", "skingate.v"], cwd=folder, check=True)
    said = subprocess.run(["vvp", "-n", "a.out"], cwd=folder, capture_output=True, text=True).stdout
    assert said.startswith("PASS"), said


@pytest.mark.parametrize(("broken", "count"), [(0, 25), (1, 100), (2, 60)])
def test_a_case_is_refused_if_and_only_if_it_breaks_a_limit(pipeline_of, broken, count):
    for case in sample(count, 0, broken):
        check_verdict(case, pipeline_of)


# Many lanes of the larger engines take long to build, and are left to the slow sample.
QUICK = sample(5, 0, engine=("kovac", "bayes-small"), lanes=(1, 2), simulator=("amaranth",))
LIVE = {"interface": ("video",), "stages": AXES["stages"][1:], "lanes": (1, 2)}
SLOW = [
    *sample(22, 0, simulator=("amaranth", "cocotb", "testbench"))[:14],  # the first bring most
    *sample(3, 0, lanes=(1, 2), simulator=("compiled",)),
    *sample(4, 0, engine=("bayes-small",), stages=("pcnn:2", "close:4:ellipse:2"), lanes=(1, 4)),
    # A netlist of the larger engines' multipliers takes many minutes.
    *sample(2, 0, engine=("kovac", "bayes-small"), lanes=(1, 2), simulator=("netlist",)),
    *(
        sample(1, seed, simulator=(simulator,), **LIVE | {"engine": (engine,)})[0]
        for seed, simulator in enumerate(AXES["simulator"])
        for engine in ("kovac", "network")
    ),
]


@pytest.mark.parametrize(
    "case", [*QUICK, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW)], ids=str
)
def test_a_case_equals_golden(case, pipeline_of, tmp_path, monkeypatch):
    if case.simulator == "amaranth":  # the others would leave it in the cache
        monkeypatch.setattr("skingate.hdl.ram.Memory", memory_with_junk)
    check_equal(case, pipeline_of, tmp_path)


class Elaborated(Exception):
    """Stands for the tools' work, which takes minutes."""


def elaborate_only(platform, top, *_):
    Fragment.get(top, platform)
    raise Elaborated


def link_cases(count, seed, broken):
    fixed = {"interface": ("stream",), "input": ("rgb888",), "lanes": (1,), "family": (None,)}
    engines = ("kovac", "ellipse", "hsu", "bayes-small", *NETWORKS, *["kmeans"] * broken)
    narrowed = {"output": ("mask", "score"), "sizing": ("max_size",), "simulator": ("compiled",)}
    return sample(count, seed, broken, engine=engines, **fixed, **narrowed)


@pytest.mark.parametrize("count", [2, pytest.param(len(BOARDS), marks=pytest.mark.slow)])
@pytest.mark.parametrize("broken", [0, 1])
def test_a_board_takes_what_a_stream_does(pipeline_of, monkeypatch, tmp_path, count, broken):
    monkeypatch.setattr("skingate.boards.toolchain.implement", elaborate_only)
    for case, board in zip(link_cases(count, 0, broken), cycle(BOARDS)):
        with pytest.raises(InputError if broken else Elaborated, match=case.refusal):
            choices = {"output": case.output, "tunable": case.tunable, "max_size": SIZE}
            build(pipeline_of(case), board=board, out=tmp_path, **choices)


@pytest.mark.slow
@pytest.mark.parametrize("board", ["icebreaker", "ulx3s-25f"])
def test_so_does_a_camera(pipeline_of, monkeypatch, tmp_path, board):
    monkeypatch.setattr("skingate.boards.toolchain.implement", elaborate_only)
    for case in link_cases(5, 1, 0):
        case = replace(case, output="mask", tunable=False)
        with pytest.raises(InputError if case.reasons else Elaborated, match=case.refusal):
            build(pipeline_of(case), board=board, out=tmp_path, design="camera")


@pytest.mark.slow
@pytest.mark.parametrize("case", link_cases(2, 2, 0), ids=str)
def test_a_simulated_board_equals_golden(pipeline_of, case):
    frames = frames_for(case)
    pipeline = balanced(pipeline_of(case), frames[-1])
    with attach(pipeline, "sim", output=case.output, tunable=case.tunable) as board:
        found = list(map(board.start_video(), frames))
    assert board.totals.mismatches == 0, board.totals.first_mismatch
    assert np.ptp(found[-1].hardware.view(np.uint8))
