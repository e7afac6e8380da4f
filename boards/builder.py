# amaranth: UnusedElaboratable=no
"""From a pipeline to a bitstream in a folder."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..support.errors import ToolError
from ..support.families import family_of
from ..support.files import write_whole
from ..support.tools import require_tool
from . import capacity, programmer
from .board import Board, find_board
from .designs import Choices, check_choices, make_top
from .outputs import Outputs, sha256

if TYPE_CHECKING:
    from ..golden import Pipeline


@dataclass(frozen=True)
class Build:
    """The outcome of a build. The file `bitstream` exists only if `timing_met`.

    `clock_mhz` and `fmax_mhz` are the pixel core's, whose domain is `core_clock`. `clocks` has both
    for every domain. `sha256` is the bitstream's.
    """

    board: str
    part: str
    model: str
    fingerprint: str
    design: str
    output: str
    tunable: bool
    max_size: tuple[int, int]
    baud: int
    bitstream: Path
    resources: dict[str, dict[str, int]]
    clock_mhz: float
    fmax_mhz: float
    timing_met: bool
    clocks: dict[str, dict[str, float]] = field(default_factory=dict)
    core_clock: str = "sync"
    sha256: str | None = None
    previous_frame: bool = False

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "bitstream": str(self.bitstream) if self.timing_met else None,
            "max_size": list(self.max_size),
        }


def build(
    pipeline: Pipeline, board: str | Board, out: Path | str, **choices: Unpack[Choices]
) -> Build:
    """Build a design for `board`, and write its bitstream, logs and summary into `out`."""
    # Amaranth is slow to import, and listing the boards does not need it.
    from .chip import Chip
    from .families import pll_of
    from .toolchain import implement

    board, out = find_board(board), Path(out)
    check_choices(choices)
    if (baud := choices.get("baud")) is not None:
        board = replace(board, baud=baud)
    design, program = choices.get("design", "link"), choices.get("program")
    if program:
        require_tool(board.programmer[0])
    platform = board.make_platform()
    family = family_of(platform)
    stem = board.name if design == "link" else f"{board.name}.{design}"
    files = Outputs(out, stem, family.bitstream_suffix)
    files.protect(choices.get("force", False))
    solve = partial(pll_of(platform).solve, platform.default_clk_frequency / 1e6)
    top = make_top(pipeline, board, solve, choices)

    # Whatever happens next, nothing from an earlier build may pass for this one's.
    files.clear()
    try:
        products = implement(platform, Chip(top.component, board, top.pll), top.clocks_mhz)
        resources = capacity.as_rated(products.resources, board.part)
        if capacity.is_exceeded(resources):
            raise ToolError("the design does not fit", products.logs["placement"].read_text())
    except ToolError as error:
        if error.log:
            files.write_log("error", error.log.encode())
        counts = capacity.as_rated(capacity.logged(error.log, family.resources), board.part)
        raise ToolError(
            capacity.shortage(counts, family.block_kbits) or str(error), error.log
        ) from None

    result = Build(
        board=board.name,
        part=board.part,
        model=pipeline.name,
        fingerprint=top.component.identity.fingerprint,
        design=design,
        output=choices.get("output", "mask"),
        tunable=choices.get("tunable", False),
        max_size=top.component.identity.size,
        baud=board.baud,
        bitstream=files.bitstream,
        resources=resources,
        clock_mhz=top.clocks_mhz[top.core],
        fmax_mhz=round(products.fmax_mhz[top.core], 2),
        timing_met=products.bitstream is not None,
        clocks={
            name: {"clock_mhz": mhz, "fmax_mhz": round(products.fmax_mhz[name], 2)}
            for name, mhz in top.clocks_mhz.items()
        },
        core_clock=top.core,
        previous_frame=top.previous_frame,
        sha256=sha256(products.bitstream) if products.bitstream else None,
    )
    files.protect(choices.get("force", False))  # a file may have come in the minutes since
    for step, log in products.logs.items():
        files.write_log(step, log.read_bytes())
    summary = result.as_json()
    if products.bitstream:
        summary["bitstream"] = write_whole(files.bitstream, products.bitstream.read_bytes()).name
    write_whole(files.summary, json.dumps(summary, indent=2) + "\n")

    if program and result.timing_met:
        programmer.load(files.bitstream, board)
    return result
