"""What `train context` refuses. None of this needs PyTorch."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import skingate
from skingate.cli import main
from skingate.hdl.estimate import estimate
from skingate.learn.crops.mixture import Mixture
from skingate.learn.datasets import Dataset, Example, Labelled
from skingate.learn.network.recipe import FINE_TUNING
from skingate.models.shape import read_shape


@pytest.fixture
def folder(tmp_path, noise):
    for name, picture in ("images", noise(16, 16)), ("masks", noise(16, 16)[..., 0] > 127):
        (tmp_path / name).mkdir()
        Image.fromarray(picture).save(tmp_path / name / "a.png")
    return tmp_path


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("context", "--bins 8", "context takes no --bins"),
        ("context", "--dimmed 0", "context takes no --dimmed"),
        ("bayes", "--steps 0", "bayes takes no --steps"),
        ("context", "--steps 0", "1 step or more"),
        ("context", "--batch 999", "crops a batch"),
        ("context", "--seed -1", "a seed is"),
        ("context", "--start bayes", "bayes is no network"),
        ("context", "--no-skin nowhere", "nowhere: no such folder"),
        ("context", "--from-scratch folder", "a shape is a .toml file"),
        ("context", "--from-scratch none.toml", "none.toml: No such file"),
        ("context", "--from-scratch a.toml --start context", "give only one"),
        ("context", "--size 640x480", "--size is for"),
        ("context", "--backbone here", "context takes no --backbone"),
        ("labeller", "--device cpu", "labeller takes no --device"),
        ("labeller", "--resume", "nothing to resume"),
        ("bayes", "--no-skin here", "bayes takes no --no-skin"),
        ("context-small", "--resume", "nothing to resume"),
    ],
)
def test_bad_options_are_named(folder, capsys, method, options, message):
    assert main(["train", method, str(folder), "--out", f"{folder}/m.toml", *options.split()]) == 2
    assert message in capsys.readouterr().err


def test_an_earlier_run_is_not_overwritten(folder, capsys):
    (folder / "m.toml.checkpoint").write_bytes(b"hours of work")
    assert main(["train", "context", str(folder), "--out", f"{folder}/m.toml"]) == 2
    assert "give --resume" in capsys.readouterr().err


def test_a_missing_pytorch_is_one_line(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert main(["train", "context", str(folder), "--out", f"{folder}/m.toml"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("pip install torch")


def test_train_points_to_train_network(folder):
    with pytest.raises(skingate.InputError, match="train_network"):
        skingate.train("context", folder)


def test_using_a_network_imports_no_pytorch(folder):
    script = (
        "import sys, skingate; skingate.train_network;"
        "skingate.evaluate(sys.argv[1], 'context-small'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, folder], check=True)


def test_the_rate_stays_positive_and_every_weight_ends_rounded():
    steps = range(FINE_TUNING.steps)
    assert all(0 < FINE_TUNING.rate_factor(step) <= 1 for step in steps)
    shares = [FINE_TUNING.rounded_share(step) for step in steps]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("method", "sets", "message"),
    [
        ("context", "{0}:0", "a weight is a number above 0"),
        ("context", "{0} {0}:-1", "a weight is a number above 0"),
        ("context", "{0} {0} --images images --masks masks", "give no others"),
        ("bayes", "{0} {0}", "takes one data set"),
        ("bayes", "{0}:2", "takes one data set"),
    ],
)
def test_bad_weights_are_named(folder, capsys, method, sets, message):
    assert main(["train", method, *sets.format(folder).split(), "--out", f"{folder}/m.toml"]) == 2
    assert message in capsys.readouterr().err


@settings(max_examples=20)
@given(st.integers(1, 1500))
def test_no_photo_is_both_learned_and_kept_apart(count):
    dot = Labelled(np.zeros((1, 1, 3), np.uint8), np.ones((1, 1), bool))
    data = Dataset("set", tuple(Example(str(at), lambda: dot) for at in range(count)))
    mixture = Mixture.of([(data, 2)])
    apart = [each for kept in mixture.apart for each in kept]
    assert sorted(int(each.name) for each in (*mixture.examples, *apart)) == list(range(count))
    assert (count >= 5) <= len(apart) <= min(100, count / 5)
    assert sum(mixture.chances) == pytest.approx(2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "'network.layers' is missing"),
        ("layers = [{ channels = 8 }]", "2 to 24 layers"),
        ("layers = [{ channels = 8, shift = 1 }]", "layer 1: unknown key"),
        ("layers = [{ channels = 7 }, { channels = 2 }]", "a multiple of 16"),
        ("layers = [{ channels = 16 }, { channels = 8 }]", "a channel more than"),
        ("layers = [{ channels = -8 }]", "layer 1: a layer has 1 to"),
        ("layers = [{ channels = 80000000000 }]", "layer 1: a layer has 1 to"),
        ("layers = [{ channels = 8, taps = [] }]", "layer 1: a layer has 1 to"),
        ("layers = [{ channels = 8, taps = [{ source = 1 }] }]", "an earlier layer's number"),
        ("weight_bits = 99\nlayers = [{ channels = 8 }, { channels = 2 }]", "weights 2 to 7"),
    ],
)
def test_a_bad_shape_is_named(tmp_path, keys, message):
    (path := tmp_path / "shape.toml").write_text(f"[network]\n{keys}")
    with pytest.raises(skingate.InputError, match=f"shape.toml: .*{message}"):
        read_shape(path, skingate.load_model("context").engine)


def test_a_shapes_cost_comes_before_anything_else(tmp_path, capsys):
    (path := tmp_path / "wide.toml").write_text(
        "[network]\nhalves_from = 0\nlayers = [{ channels = 64 }, "
        "{ channels = 2, taps = [{ rows = [-3, 3] }] }]"
    )
    command = ["train", "context-small", "--out", f"{tmp_path}/m.toml", "--from-scratch", str(path)]
    assert main([*command, "--size", "1920x1080"]) == 2
    out, err = capsys.readouterr()
    assert all(each in out for each in ("block RAMs", "8 of 8 DSPs", "NOT FIT", "frames/s"))
    assert "give a data set" in err


def test_the_estimate_is_what_the_verilog_holds_and_the_circuit_takes(noise):
    from skingate.hdl import Options
    from skingate.sim import Bench

    model, size = skingate.load_model("context-small"), (320, 24)
    found = estimate(model, "ecp5", size)
    verilog = skingate.export(model, interface="stream", size=size, family="ecp5")
    counts = [verilog.count(f"  {cell} ") for cell in ("DP16KD", "MULT18X18D")]
    assert counts == [found.block_rams, found.multipliers]
    with Bench(model, Options("stream", size=size)) as bench:
        bench.send(frame := noise(24, 320))
        one = bench.result.cycles
        bench.send(frame, frame)
    assert 0.3 < (bench.result.cycles - 2 * one) / found.clocks_per_frame <= 1


def test_a_bad_photo_stops_a_run_at_once_even_if_it_is_kept_apart(folder, capsys):
    for name in "bcdef":
        for part in "images", "masks":
            (folder / part / f"{name}.png").write_bytes((folder / part / "a.png").read_bytes())
    (folder / "images/e.png").write_bytes((folder / "images/a.png").read_bytes()[:200])
    for method in "context", "labeller":
        assert main(["train", method, str(folder), "--out", f"{folder}/m", "--steps", "9999"]) == 2
        assert "e.png: the picture is cut off" in capsys.readouterr().err
        assert not list(folder.glob("m.*"))


def test_masks_of_0_and_1_are_not_taken_for_soft_ones(folder):
    Image.fromarray(np.eye(16, dtype=np.uint8)).save(folder / "masks/a.png")
    with pytest.raises(skingate.InputError, match="leave out --soft-masks"):
        skingate.open_dataset(folder, soft_masks=True)
