"""Gathers what a batch found, and fills in the page."""

from pathlib import Path

from ..golden import Pipeline
from ..golden.stages import Phase
from ..hardware.comparison import Totals
from . import chroma
from .entry import Entry
from .render import write_page

# This many equal inputs are drawn, and this many that differ. The rest get a line each.
MOST_DRAWN = 24


class Report:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        by_colour = not (pipeline.is_converter or pipeline.is_network)
        self._boundary = chroma.boundary(pipeline) if by_colour else None
        self._entries: list[Entry] = []
        self._room = {True: MOST_DRAWN, False: MOST_DRAWN}  # by whether the two sides are equal

    def start(self, name: str) -> Entry:
        """The place for the next input's frames."""
        if self._entries and (last := self._entries[-1]).frames:
            self._room[last.mismatches == 0] -= 1
        entry = Entry(name, draws_sample=self._room[True] > 0, draws_fault=self._room[False] > 0)
        self._entries.append(entry)
        return entry

    def write(
        self, path: Path, command: str, setup: list[str], totals: Totals, errors: list[str]
    ) -> Path:
        """`setup` describes the hardware, and `errors` are the inputs that were refused."""
        return write_page(
            path,
            "report.html",
            outline=chroma.outline,
            plot=chroma.plot,
            mask_stages=[str(each) for each in self._pipeline.stages if each.phase is Phase.MASK],
            pipeline=self._pipeline,
            boundary=self._boundary,
            entries=self._entries,
            luma_steps=chroma.LUMA_STEPS,
            command=command,
            setup=setup,
            result=totals,
            errors=errors,
        )
