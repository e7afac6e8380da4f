# amaranth: UnusedElaboratable=no
"""From a pipeline to a bitstream in a folder."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError, ToolError
from ..support.files import write_whole
from ..support.tools import require_tool, run_tool
from .board import Board, find_board

if TYPE_CHECKING:
    from ..golden import Pipeline

DESIGNS = ("link", "self-test")


@dataclass(frozen=True)
class Build:
    """The outcome of a build. The file `bitstream` exists only if `timing_met`."""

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

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "bitstream": str(self.bitstream) if self.timing_met else None,
            "max_size": list(self.max_size),
        }


def build(
    pipeline: Pipeline,
    board: str | Board,
    out: Path | str,
    *,
    design: str = "link",
    output: str = "mask",
    tunable: bool = False,
    max_size: tuple[int, int] | None = None,
    baud: int | None = None,
    program: bool = False,
) -> Build:
    """Build a design for `board`, and write its bitstream, logs and summary into `out`.

    The design "self-test" takes no frames, for a board that has no room for both.
    Stages are built for frames up to `max_size`, or else the board's own.
    With `program`, a bitstream that meets timing is also loaded into the attached board.
    """
    # Amaranth is slow to import, and listing the boards does not need it.
    from .chip import Chip
    from .families import family_of
    from .link import Link
    from .toolchain import implement

    board, out = find_board(board), Path(out)
    if baud is not None:
        board = replace(board, baud=baud)
    if design not in DESIGNS:
        raise InputError(f"unknown design {design!r}: choose from {', '.join(DESIGNS)}")
    if program:
        require_tool(board.programmer[0])
    platform = board.make_platform()
    family = family_of(platform)
    pll = family.pll.solve(platform.default_clk_frequency / 1e6, board.clock_mhz)
    frames = design == "link"
    link = Link(
        pipeline,
        pll.mhz * 1e6 / board.baud,
        output,
        tunable=tunable,
        max_size=max_size or (None if pipeline.is_per_pixel else board.largest_frame(pipeline)),
        frames=frames,
        self_test=(board.self_test and pipeline.is_per_pixel) or not frames,
    )
    stem = board.name if frames else f"{board.name}.{design}"

    def file(suffix: str) -> Path:
        return out / f"{stem}{suffix}"

    # Whatever happens next, nothing from an earlier build may pass for this one's.
    out.mkdir(parents=True, exist_ok=True)
    bitstream = file(family.bitstream_suffix)
    for stale in (
        bitstream,
        *map(file, (".json", ".synthesis.log", ".placement.log", ".error.log")),
    ):
        stale.unlink(missing_ok=True)
    try:
        products = implement(platform, Chip(link, board, pll), pll.mhz)
    except ToolError as error:
        if error.log:
            write_whole(file(".error.log"), error.log)
        raise

    result = Build(
        board=board.name,
        part=board.part,
        model=pipeline.name,
        fingerprint=link.identity.fingerprint,
        design=design,
        output=output,
        tunable=tunable,
        max_size=(link.identity.max_width, link.identity.max_height),
        baud=board.baud,
        bitstream=bitstream,
        resources=products.resources,
        clock_mhz=pll.mhz,
        fmax_mhz=round(products.fmax_mhz, 2),
        timing_met=products.bitstream is not None,
    )
    for step, log in products.logs.items():
        write_whole(file(f".{step}.log"), log.read_bytes())
    summary = result.as_json()
    if products.bitstream:
        summary["bitstream"] = write_whole(bitstream, products.bitstream.read_bytes()).name
    write_whole(file(".json"), json.dumps(summary, indent=2) + "\n")

    if program and result.timing_met:
        tool, *options = board.programmer
        run_tool(tool, [*options, bitstream.name], out, label="programming")
    return result
