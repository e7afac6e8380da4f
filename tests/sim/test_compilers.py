"""A large design goes to Verilator if there is one, and to CXXRTL if not."""

import pytest

import skingate
from skingate.hdl import Options
from skingate.sim import Bench, compilers

MODEL = skingate.load_model("hsu", stages=["open:3"])


@pytest.fixture(autouse=True)
def all_are_large(monkeypatch):
    monkeypatch.setattr(compilers, "_LARGE", 0)


def compiler_that_ran(noise):
    with Bench(MODEL, Options("stream", family="ecp5"), "compiled", stalls=True) as bench:
        bench.send(noise(9, 9), reset_after=50)
        bench.send(noise(30, 40), noise(7, 9))
    assert (bench.result.first_mismatch, bench.result.pixels > 1200) == (None, True)
    return (compilers.compile_design(bench.design).parent / "model.h").read_text().splitlines()[0]


def test_with_verilator(noise):
    assert "Verilator" in compiler_that_ran(noise)


def test_without_it(noise, monkeypatch):
    monkeypatch.setenv("VERILATOR", "no-such-program")
    assert "CXXRTL" in compiler_that_ran(noise)


@pytest.mark.parametrize("script", ["echo Verilator 4.038", "echo Verilator 5.020", "exit 1"])
def test_with_one_that_is_old_or_broken(noise, monkeypatch, tmp_path, script):
    (program := tmp_path / "verilator").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("VERILATOR", str(program))
    assert "CXXRTL" in compiler_that_ran(noise)
