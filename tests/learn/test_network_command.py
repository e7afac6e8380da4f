"""What `train context` refuses. None of this needs PyTorch."""

import subprocess
import sys

import pytest
from PIL import Image

import skingate
from skingate.cli import main
from skingate.learn.network.recipe import FINE_TUNING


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
