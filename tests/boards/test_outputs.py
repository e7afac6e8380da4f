# amaranth: UnusedElaboratable=no
"""`build` replaces only its own files, unless it is forced."""

import json
import os

import pytest

import skingate
from skingate.boards import toolchain
from skingate.cli import main
from skingate.support.cache import cache_root
from skingate.support.errors import InputError, ToolError

NAMES = [
    f"icebreaker.{end}" for end in ("bin", "json", "synthesis.log", "placement.log", "error.log")
]


def build(out, board="icebreaker", **choices):
    return skingate.build(board=board, out=out, **choices)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def as_released(out):
    """Version 0.2.0 wrote the same files, but with no signatures and no hash."""
    for path in out.iterdir():
        if path.suffix == ".log":
            path.write_bytes(path.read_bytes().split(b"\n", 1)[1])
        elif path.suffix == ".json":
            summary = json.loads(path.read_text())
            del summary["sha256"]
            path.write_text(json.dumps(summary, indent=2))
    for path in out.iterdir():
        os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("beside", ["nothing", "our results", "0.2.0's results"])
def test_a_users_file_is_kept_and_no_work_is_done(tmp_path, monkeypatch, name, beside):
    if beside != "nothing":
        build(tmp_path)
    if beside == "0.2.0's results":
        as_released(tmp_path)
    (tmp_path / name).write_text("Info: my own notes")
    os.utime(tmp_path / name, (1e9, 1e9))
    before = contents(tmp_path)
    monkeypatch.setattr("skingate.boards.builder.make_top", lambda *_: pytest.fail("work"))
    with pytest.raises(InputError, match="was not written by skingate"):
        build(tmp_path)
    assert contents(tmp_path) == before


def test_force_replaces_them(tmp_path, capfd):
    for name in NAMES:
        (tmp_path / name).write_text("mine")
    command = ["build", "--board", "icebreaker", "--out", str(tmp_path)]
    assert main(command) == 2 and "--force" in capfd.readouterr().err
    assert main([*command, "--force"]) == 0
    assert sorted(contents(tmp_path)) == sorted(NAMES[:-1])
    assert b"mine" not in contents(tmp_path).values()


@pytest.mark.parametrize("is_released", [False, True])
def test_another_bitstream_copied_over_ours_is_kept(tmp_path, is_released):
    bitstream = build(tmp_path).bitstream
    if is_released:
        as_released(tmp_path)
    bitstream.write_bytes(theirs := bitstream.read_bytes()[:-1] + b"\x01")
    with pytest.raises(InputError, match=r"icebreaker\.bin was not written"):
        build(tmp_path)
    assert build(tmp_path, force=True).bitstream.read_bytes() != theirs


@pytest.mark.parametrize("board", ["icebreaker", "ulx3s-25f", "tangnano9k"])
def test_our_results_are_replaced_and_so_are_those_of_0_2_0(tmp_path, board):
    build(tmp_path, board)
    ours = contents(tmp_path)
    build(tmp_path, board)
    as_released(tmp_path)
    build(tmp_path, board)
    assert contents(tmp_path) == ours


@pytest.mark.parametrize(
    ("log", "is_released"),
    [
        ("whatever a tool printed", False),
        ("Warning: a wire is unused\nERROR: Found 1 problems in 'check -assert'.\n", True),
        ("Info: constrained 'uart_0__rx__io' to bel 'X0/Y11/io1'\nERROR: Unable to place\n", True),
    ],
)
def test_a_lone_error_log_of_ours_is_removed(tmp_path, monkeypatch, log, is_released):
    def fail(*_):
        raise ToolError("it failed", log)

    with monkeypatch.context() as patch, pytest.raises(ToolError, match="it failed"):
        patch.setattr(toolchain, "implement", fail)
        build(tmp_path)
    assert list(contents(tmp_path)) == ["icebreaker.error.log"]
    if is_released:
        as_released(tmp_path)
    build(tmp_path)
    assert "icebreaker.error.log" not in contents(tmp_path)


def test_a_repeat_only_reads_its_cache_entry(tmp_path):
    bits = build(tmp_path).bitstream.read_bytes()
    cached = (cache_root() / "bitstreams").glob("*/top.bin")
    entries = [
        path.parent for path in cached if not path.parent.suffix and path.read_bytes() == bits
    ]

    def changed():
        return {each: each.stat().st_ctime_ns for at in entries for each in (at, *at.iterdir())}

    before = changed()
    build(tmp_path / "again")
    assert before and changed() == before
