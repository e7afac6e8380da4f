"""The public cocotb library, in Icarus."""

from pathlib import Path

import pytest
from cocotb_tools.runner import get_results, get_runner

import skingate


@pytest.fixture
def run(tmp_path, root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples")
    monkeypatch.syspath_prepend(Path(__file__).parent)

    def failures(source, test, parameters={}, **environment):  # noqa: B006
        """How many tests ran, and how many of them failed."""
        monkeypatch.delenv("PYTEST_CURRENT_TEST")  # or the runner exits where a test fails
        runner, where = get_runner("icarus"), {"hdl_toplevel": source.stem, "build_dir": tmp_path}
        runner.build(sources=[source], build_args=["-g2005"], parameters=parameters, **where)
        results = tmp_path / "results.xml"
        runner.test(test, test_dir=root, results_xml=str(results), extra_env=environment, **where)
        return get_results(results)

    return failures


def test_the_example_passes(run, root):
    assert len((root / "examples/cocotb_example.py").read_text().splitlines()) <= 20
    assert run(root / "examples/rgb2ycbcr.v", "cocotb_example") == (1, 0)


def test_the_example_fails_on_a_broken_module(run, root, capfd):
    assert run(root / "examples/rgb2ycbcr.v", "cocotb_example", {"HALF": 0}) == (1, 1)
    assert "Truncation in place of rounding" in capfd.readouterr().out


@pytest.mark.parametrize("interface", ["axis", "video"])
def test_exports_between_the_source_and_the_sink(run, tmp_path, interface):
    model, source = skingate.load_model("box", stages=["majority:3"]), tmp_path / "skingate.v"
    source.write_text(skingate.export(model, interface=interface, size=(12, 10)))
    assert run(source, "cocotb_exports", INTERFACE=interface) == (1, 0)
