"""Programming, against a stand-in that prints what iceprog does."""

import pytest

from skingate.boards import BOARDS, programmer
from skingate.support.errors import ToolError

RUN = "init..\ncdone: {}\nreset..\ncdone: low\nprogramming..\ncdone: {}\nBye.\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(board, printed, status=0):
        script = tmp_path / "programmer"
        script.write_text(
            f"#!/bin/sh\necho $@ >options\ncat >&2 <<END\n{printed}END\nexit {status}"
        )
        script.chmod(0o755)
        for variable in ("ICEPROG", "OPENFPGALOADER"):
            monkeypatch.setenv(variable, str(script))
        programmer.load(tmp_path / "bits", BOARDS[board])
        return (tmp_path / "options").read_text().strip()

    return load


def test_cdone_may_be_low_before_the_end(load):
    assert load("hx8k-evn", RUN.format("low", "high")) == "-S bits"


@pytest.mark.parametrize(
    ("board", "advice"), [("hx8k-evn", "J6:1-2 and J6:3-4, and remove J7"), ("icestick", "flash")]
)
def test_cdone_low_at_the_end_is_a_failure(load, board, advice):
    with pytest.raises(ToolError, match=f"iceprog failed: the FPGA did not start.*{advice}"):
        load(board, RUN.format("high", "low"))


def test_a_missing_board_is_named_as_the_cause(load):
    with pytest.raises(ToolError, match="iceprog failed: Can't find iCE FTDI USB device"):
        load("icebreaker", "init..\nCan't find iCE FTDI USB device.\nABORT.\n", status=2)


@pytest.mark.parametrize(
    ("board", "name"),
    [("ecpix5", "ecpix5"), ("ecpix5-r03", "ecpix5_r03"), ("ecpix5-85f-r03", "ecpix5_r03")],
)
def test_each_ecpix5_revision_has_its_own_cable(load, board, name):
    assert load(board, "Done\n") == f"-b {name} -m bits"
