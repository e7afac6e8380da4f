"""Other thresholds, held against plain reruns of the golden model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skingate
from skingate.golden import Run
from skingate.golden.stages import STAGES, Erode, Phase, Stage, parse_stage
from skingate.golden.stages.window import reduced
from skingate.learn.datasets import Dataset, Example, Labelled
from skingate.learn.figures import Confusion
from skingate.report.slider import slider
from skingate.software.thresholds import Thresholds


class Outline(Erode):
    """A user's stage that is not monotone, and inherits from one that is."""

    def apply(self, planes, memory):
        most = reduced(planes["skin"], self.size, np.maximum)
        return {"skin": most - super().apply(planes, memory)["skin"]}


class Flicker(Stage):
    """A user's stage that gives the mask of the frame before."""

    name, phase, reads, writes, remembers = "flicker", Phase.MASK, ("skin",), {"skin": 1}, True

    def apply(self, planes, memory):
        before, memory["skin"] = memory.get("skin", 1 - planes["skin"]), planes["skin"]
        return {"skin": before}


class Fade(Stage):
    """A user's stage that remembers, and that no threshold changes."""

    name, phase, reads, writes, remembers = "fade", Phase.SCORE, ("score",), {"score": 8}, True

    def apply(self, planes, memory):
        memory["score"] = memory.get("score", 0) // 2 + planes["score"] // 2
        return {"score": memory["score"]}


@dataclass(frozen=True)
class Dim(Stage):
    """A user's stage that takes the threshold before the classifier."""

    name, phase, reads, writes = "dim", Phase.BALANCE, ("r", "g", "b"), dict.fromkeys("rgb", 8)
    by: int = 0

    def parts(self, threshold):
        return (Dim(threshold // 16),)

    def apply(self, planes, memory):
        return {name: planes[name] - np.minimum(planes[name], self.by) for name in "rgb"}


SHIPPED = [each() for each in STAGES.values() if each.phase <= Phase.MASK]
SHIPPED += map(parse_stage, ["open:9", "close:5", "majority:7", "majority:15", "grow:1", "ising:1"])
SHIPPED += map(parse_stage, ["open:4:ellipse:2", "erode:2:3"])
ENDS = [(), (parse_stage("regions"),), (parse_stage("bbox"), parse_stage("overlay"))]


def pipelines(stages):
    def make(model, chosen, end, threshold):
        ordered = sorted(chosen, key=lambda stage: stage.phase)
        return replace(skingate.load_model(model), threshold=threshold, stages=(*ordered, *end))

    models, chosen = st.sampled_from(["bayes", "ellipse"]), st.lists(stages, max_size=3)
    return st.builds(make, models, chosen, st.sampled_from(ENDS), st.integers(0, 255))


any_pipeline = pipelines(st.sampled_from([*SHIPPED, Outline(), Flicker(), Fade(), Dim()]))
sides = st.sampled_from([1, 2, 7, 20])


def picture(height, width, seed=0):
    """A gentle slope through the edge of skin, where `grow` finds like colours."""
    slope = np.linspace((170, 125, 105), (150, 135, 130), width)
    return np.uint8(slope + np.random.default_rng(seed).integers(-4, 5, (height, width, 3)))


def check_eval(pipeline, height, width):
    random = np.random.default_rng(0)
    counted = random.random((height, width)) < 0.8
    skin = counted & (np.linspace(0, 1, width) < random.random((height, width)))
    skin[0, 0] = counted[0, 0] = True
    rgb = picture(height, width)
    data = Dataset("set", (Example("a", partial(Labelled, rgb, skin, counted)),))
    (scores,) = skingate.evaluate(data, pipeline).models
    plain = {
        each: Confusion.of(skin[counted], replace(pipeline, threshold=each).mask(rgb)[counted])
        for each in scores.figures()["thresholds"]
    }
    assert scores.sweep.at == plain and pipeline.threshold in plain
    assert scores.figures()["best_f1_pooled"] == max(each.f1 for each in plain.values())
    return plain


@pytest.mark.parametrize("stage", SHIPPED, ids=str)
def test_only_ising_pcnn_and_steady_take_reruns(stage):
    plain = check_eval(replace(skingate.load_model("bayes"), stages=(stage,)), 20, 30)
    assert len(plain) == (33 if stage.name in ("ising", "pcnn", "steady") else 256)
    assert len(set(plain.values())) > 5


@settings(max_examples=60)
@given(any_pipeline, sides, sides)
def test_every_point_of_eval_is_what_a_rerun_gives(pipeline, height, width):
    check_eval(pipeline, height, width)


@pytest.mark.parametrize("stages", [(Outline(),), (Flicker(),), (Dim(),), (Fade(), Outline())])
@pytest.mark.parametrize("end", ENDS[::2])
def test_a_users_own_stage_is_right_by_default(stages, end):
    check_eval(replace(skingate.load_model("bayes"), stages=(*stages, *end)), 20, 30)


@settings(max_examples=150)
@given(any_pipeline, st.integers(0, 255))
def test_a_frame_of_a_video_is_right_or_not_offered(pipeline, threshold):
    own, other = Run(pipeline), Run(replace(pipeline, threshold=threshold))
    for seed in range(4):
        rgb = picture(12, 16, seed) + np.uint8(seed)
        planes, expected = own.step(rgb), other.step(rgb)["skin"]
    thresholds = Thresholds(pipeline, in_video=True)
    if thresholds.is_one_pass:
        assert np.array_equal(thresholds.levels(planes) >= threshold, expected)
    elif thresholds.is_known:
        assert np.array_equal(*thresholds.masks(rgb, [threshold]), expected)
    else:
        assert any(each.remembers and each.phase <= Phase.MASK for each in pipeline.stages)


def test_masks_that_the_page_cannot_hold_get_no_slider():
    rgb, model = picture(12, 16), skingate.load_model("bayes")
    for stages in ((Outline(),), (Flicker(),), (Erode(), Outline())):
        pipeline = replace(model, stages=stages)
        assert slider(Thresholds(pipeline), rgb, Run(pipeline).still(rgb)) is None


@settings(max_examples=40)
@given(any_pipeline)
def test_every_share_of_the_slider_is_what_a_rerun_gives(pipeline):
    rgb = picture(12, 16)
    if shown := slider(Thresholds(pipeline), rgb, Run(pipeline).still(rgb)):
        masks = {each: replace(pipeline, threshold=each).mask(rgb) for each in range(256)}
        assert shown.shares == {each: f"{mask.mean():.1%}" for each, mask in masks.items()}
    else:
        is_new = any(type(stage) not in STAGES.values() for stage in pipeline.stages)
        assert is_new or (pipeline.has("steady") and len(pipeline.stages) > 1)
