"""What a user gets: the wheel's contents, the Makefile's set-up, and installs outside the tree."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

from skingate.support.tools import find_tool

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
FOLDERS = SETTINGS["tool"]["setuptools"]["package-dir"]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def stub(path, script=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, since a build in the checkout would pick up what earlier builds left."""
    copy = tmp_path_factory.mktemp("source")
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__*__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = shutil.copytree(source, tmp_path_factory.mktemp("wheel") / "source")
    run(sys.executable, "-c", "from setuptools.build_meta import *; build_wheel('..')", cwd=folder)
    return next(folder.parent.glob("*.whl"))


def test_the_wheel_holds_every_file_under_one_import_name(source, wheel):
    wanted = {
        Path(*package.split("."), path.relative_to(source / folder)).as_posix()
        for package, folder in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("name", ["g++", "clang++"])
def test_a_compiler_is_found_under_its_own_name(tmp_path, monkeypatch, name):
    stub(tmp_path / name)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    assert find_tool("c++") == str(tmp_path / name)


@pytest.mark.parametrize(
    ("present", "status", "said"),
    [
        (["apt-get"], 0, "apt-get update\napt-get install -y iverilog\n"),
        (["dnf"], 0, "dnf install -y iverilog\n"),
        (["brew"], 0, "brew install icarus-verilog\n"),
        (["apt-get", "iverilog"], 0, ""),
        ([], 2, ""),
    ],
)
def test_make_installs_icarus_only_where_it_is_missing(tmp_path, present, status, said):
    for name in present:
        stub(tmp_path / name, f'echo {name} "$@"')
    command = [shutil.which("make"), "-s", "-f", ROOT / "Makefile", "icarus", "SUDO="]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, said)
    assert ("Install icarus-verilog" in done.stderr) == bool(status)


@pytest.fixture
def git_url(source, tmp_path):
    folder = shutil.copytree(source, tmp_path / "repository")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_install_works_by_itself(request, tmp_path, photo, origin):
    """This downloads the dependencies."""
    venv, folder = tmp_path / "mön env", tmp_path / "mes phötos"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    run(*PIP, "--python", python, "install", "--no-compile", request.getfixturevalue(origin))
    installed = {path.name for path in venv.glob("lib/*/site-packages/*")}
    assert "skingate" in installed
    assert not installed & {
        "torch",
        "pytest",
        "hypothesis",
        "cocotb",
        "scikit-image",
        "mypy",
        "ruff",
    }

    face = photo(folder / "ä face.png")
    cache = {"SKINGATE_CACHE": str(folder / "cäche")}

    def skingate(*arguments, **variables):
        command = [venv / "bin/skingate", *arguments, "--json"]
        return json.loads(run(*command, cwd=folder, env=os.environ | cache | variables).stdout)

    for model in ("ellipse", "context"):
        assert skingate("compare", face, "--model", model)["simulator"] == "compiled"
    assert skingate("compare", face, PATH="", CXX="")["simulator"] == "amaranth"
    assert (folder / skingate("export")["verilog"]).is_file()
    assert (folder / skingate("build", "--board", "icebreaker")["bitstream"]).is_file()
