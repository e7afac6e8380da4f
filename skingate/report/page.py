"""Gathers what a batch found, and fills in the page."""

import os
from pathlib import Path
from urllib.parse import quote

from ..golden import Pipeline
from ..hardware.diagnosed import Diagnosed
from ..software.thresholds import Thresholds
from ..support.totals import Totals
from . import chroma
from .entry import Entry
from .render import write_page
from .setup import Setup, detector_setup

# This many equal inputs are drawn, and this many that differ. The rest get a line each.
MOST_DRAWN = 24


class Report:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        by_colour = not (pipeline.is_converter or pipeline.is_network)
        self._boundary = chroma.boundary(pipeline) if by_colour else None
        self._thresholds = {video: Thresholds(pipeline, video) for video in (False, True)}
        self._entries: list[Entry] = []
        self._room = {True: MOST_DRAWN, False: MOST_DRAWN}  # by whether the two sides are equal

    def start(self, name: str, is_video: bool = False) -> Entry:
        """The place for the next input's frames."""
        if self._entries and (last := self._entries[-1]).frames:
            self._room[last.mismatches == 0] -= 1
        entry = Entry(name, self._room[True] > 0, self._room[False] > 0, self._thresholds[is_video])
        self._entries.append(entry)
        return entry

    def write(
        self,
        path: Path,
        command: str,
        setup: Setup,
        totals: Totals,
        errors: list[str],
        checked: Diagnosed | None = None,
    ) -> Path:
        """`setup` describes the hardware, and `errors` are the inputs that were refused.

        Hardware that was `checked` for a user gets its diagnosis shown.
        """
        return write_page(
            path,
            "report.html",
            outline=chroma.outline,
            plot=chroma.plot,
            error_plot=chroma.error_plot,
            checked=checked,
            link=_link,
            pipeline=self._pipeline,
            boundary=self._boundary,
            entries=self._entries,
            luma_steps=chroma.LUMA_STEPS,
            command=command,
            setup=detector_setup(self._pipeline) | setup,
            result=totals,
            errors=errors,
        )


def _link(path: str) -> str:
    """The address of a file beside the page, whatever bytes its name has."""
    return quote(os.fsencode(os.path.basename(path)))
