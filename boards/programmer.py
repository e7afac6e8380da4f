"""Loading a bitstream into an attached board."""

import re
from pathlib import Path

from ..support.errors import ToolError
from ..support.tools import run_tool
from .board import Board

_SRAM_JUMPERS = "on the HX8K breakout, fit the jumpers J6:1-2 and J6:3-4, and remove J7"


def load(bitstream: Path, board: Board) -> None:
    tool, *options = board.programmer
    log = run_tool(tool, [*options, bitstream.name], bitstream.parent, label="programming")
    # iceprog exits with 0 whatever CDONE is. Only its last reading counts: the others are taken
    # before loading, or with the FPGA in reset.
    if re.findall(r"cdone: (\w+)", log)[-1:] == ["low"]:
        advice = _SRAM_JUMPERS if "-S" in options else "check that it is set to boot from its flash"
        raise ToolError(f"{tool} failed: the FPGA did not start (cdone: low); {advice}", log)
