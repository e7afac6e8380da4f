"""Fingerprints as 0.2.0 gave them. If one changed, `run` would refuse bitstreams already built."""

import json
from dataclasses import dataclass, make_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from skingate.golden import STANDARDS, Axis, Pipeline, Rule
from skingate.golden.fingerprint import serialise
from skingate.golden.pixels import INPUTS
from skingate.golden.stages import Phase, Stage, parse_stage
from skingate.golden.tuning import Tuning
from skingate.models import load_model

FOLDER = Path(__file__).parents[1] / "models/released"
RELEASED = json.loads((FOLDER / "fingerprints.json").read_text())


def build(description):
    """A shipped model's name or a released file's, then any standard, input and stages."""
    name, *words = description.split()
    model = load_model(FOLDER / name if name.endswith(".toml") else name)
    for word in words:
        if word in STANDARDS:
            model = model.with_standard(word)
        elif word in INPUTS:
            model = replace(model, input=word)
        else:
            model = replace(model, stages=(*model.stages, parse_stage(word)))
    return model


def with_stage(name, class_name, field, value):
    members = {"name": name, "phase": Phase.MASK}
    kind = make_dataclass(class_name, [field], bases=(Stage,), namespace=members, frozen=True)
    return replace(load_model("box"), stages=(kind(value),)).fingerprint


@pytest.mark.parametrize("description", RELEASED["fixed"])
def test_a_released_fingerprint_is_kept(description):
    assert build(description).fingerprint == RELEASED["fixed"][description]


@pytest.mark.parametrize("description", RELEASED["tunable"])
def test_a_tunable_circuit_keeps_its_fingerprint(description):
    is_kept = Tuning.of(build(description)).fingerprint == RELEASED["tunable"][description]
    # 0.2.0's `grow` did not follow the threshold, so its circuit must not pass for today's.
    assert is_kept == ("grow" not in description)


def test_python_names_are_not_in_a_fingerprint():
    @dataclass(frozen=True)
    class Renamed(Rule):
        pass

    assert Pipeline(Renamed(load_model("box").engine.text)).fingerprint == RELEASED["fixed"]["box"]
    assert with_stage("erode", "Shrink", "side", 15) == RELEASED["fixed"]["box erode:15"]


def test_a_new_stage_is_known_by_its_name_and_arguments():
    outline = with_stage("outline", "Outline", "size", 3)
    assert outline == with_stage("outline", "Border", "side", 3)
    assert outline != with_stage("outline", "Outline", "size", 5)
    assert outline != with_stage("inline", "Outline", "size", 3)


def test_numpy_numbers_count_as_plain_ones():
    axes = (Axis("cb", 8, 4, np.int64(80)),)
    assert serialise(axes) == "(Axis(channel='cb', bins=8, step=4, start=80),)"
