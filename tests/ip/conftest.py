import subprocess

import pytest

from skingate.cli import main


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Export into an empty folder, which becomes the working one."""
    monkeypatch.chdir(tmp_path)

    def run(options="", *more):
        assert main(["export", "--out", ".", *options.split(), *more]) == 0

    return run


@pytest.fixture
def tool():
    def run(*command, succeeds=True):
        ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert (ran.returncode == 0) == succeeds, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


@pytest.fixture
def icarus(tool):
    def run(*files, succeeds=True):
        assert tool("iverilog", "-g2005", "-o", "sim", *files) == ""
        return tool("vvp", "-n", "sim", succeeds=succeeds)

    return run


@pytest.fixture
def verilator(tool):
    return lambda *arguments: tool("verilator", *arguments)
