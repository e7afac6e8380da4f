"""For your own cocotb tests: a video source, a sink, and a scoreboard on the golden model.

Signals are given by role, as our own ports are named less `i_` or `o_`. A pixel's fields are `r`,
`g` and `b` and so on, or one `data` port that packs the fields named in `order`, the first highest.
"""

import random
from collections.abc import Sequence
from typing import Any

import cocotb
import numpy as np
from cocotb.queue import Queue
from cocotb.triggers import ClockCycles, RisingEdge, select

from .diagnosis import Result, diagnose
from .diagnosis.result import golden_frames
from .golden import Run
from .golden.pixels import INPUTS, encode
from .hardware.diagnosed import first_wrong
from .software.detector import DEFAULT_MODEL, Model, load_model
from .support.errors import InputError
from .support.frames import Order, Picture, as_rgb

__all__ = ["Scoreboard", "VideoSink", "VideoSource"]

Fields = dict[str, np.ndarray]

_SYNC_LINES = 2


class VideoSource:
    """Sends a pixel a clock, on `valid`, `de` or both, and waits for `ready` if there is one.

    It also drives `first`, `last`, `hsync` and `vsync`; the syncs are active high, and need
    `blanking`: the idle clocks after each line, and the idle lines before each frame. `gaps` is
    the share of clocks in which `valid` is low at random.
    """

    def __init__(
        self,
        clock: Any,
        *,
        input: str = "rgb888",
        order: Sequence[str] = (),
        blanking: tuple[int, int] = (0, 0),
        gaps: float = 0,
        **signals: Any,
    ) -> None:
        self._bits = INPUTS[input]
        _check_roles(signals, self._bits, "hsync", "vsync", "first", "last")
        if gaps and "valid" not in signals:
            raise InputError("gaps need a valid signal")
        if not all(blanking) and {"hsync", "vsync"} & signals.keys():
            raise InputError("syncs need blanking, such as (160, 45)")
        self._clock, self._signals, self._input = clock, signals, input
        self._order, self._blanking, self._gaps = order or tuple(self._bits), blanking, gaps
        self._drive(**dict.fromkeys(signals.keys() - {"ready"}, 0))

    async def send(self, picture: Picture, order: Order | None = None) -> None:
        fields = encode(as_rgb(picture, order), self._input, "opencv")
        if "data" in self._signals:
            data = np.zeros(fields[self._order[0]].shape, np.int64)
            for name in self._order:
                data = data << self._bits[name] | fields[name]
            fields = {"data": data}
        height, width = next(iter(fields.values())).shape
        for line in range(self._blanking[1]):
            self._drive(vsync=int(line < min(_SYNC_LINES, self._blanking[1] - 1) or not line))
            await ClockCycles(self._clock, width)
            await self._end_line()
        self._drive(vsync=0)
        for y, x in np.ndindex(height, width):
            self._drive(de=1, valid=0)
            while random.random() < self._gaps:  # which cocotb seeds
                await RisingEdge(self._clock)
            pixel = {name: int(plane[y, x]) for name, plane in fields.items()}
            self._drive(valid=1, first=int(x == y == 0), last=int(x == width - 1), **pixel)
            await RisingEdge(self._clock)
            while "ready" in self._signals and self._signals["ready"].value != 1:
                await RisingEdge(self._clock)
            self._drive(valid=0, first=0, last=0, de=int(x < width - 1))
            if x == width - 1:
                await self._end_line()

    async def _end_line(self) -> None:
        clocks = self._blanking[0]
        for level, length in ((0, clocks // 3), (1, clocks - clocks // 3 * 2), (0, clocks // 3)):
            self._drive(hsync=level)
            await ClockCycles(self._clock, length)

    def _drive(self, **levels: int) -> None:
        for role in levels.keys() & self._signals.keys():
            self._signals[role].value = levels[role]


class VideoSink:
    """Takes a pixel at each clock where `valid`, `de` and `ready` are high, as far as it has them.

    It drives `ready`, low in a share `stalls` of the clocks. With neither `valid` nor `de`, it
    takes one at every clock after the first `latency`. The fields of `data` are bytes.
    """

    def __init__(
        self,
        clock: Any,
        *,
        order: Sequence[str] = (),
        stalls: float = 0,
        latency: int = 0,
        **signals: Any,
    ) -> None:
        _check_roles(signals, (), "skin", "score", "y", "cb", "cr", *"hsvrgb")
        if ("data" in signals) != bool(order):
            raise InputError('give `data` with its `order`, such as ("y", "cb", "cr") or ("skin",)')
        if stalls and "ready" not in signals:
            raise InputError("stalls need a ready signal")
        self._clock, self._order = clock, order
        self._ready = signals.pop("ready", None)
        self._valids = [signals.pop(role) for role in ("valid", "de") if role in signals]
        self._signals, self._pixels = signals, Queue[list[Any]]()
        cocotb.start_soon(self._watch(stalls, latency))

    async def receive(self, height: int, width: int, patience: int = 100_000) -> Fields:
        """The next frame, by field. It fails on X, or if no pixel comes in `patience` clocks."""
        rows = []
        row: Any
        for at in range(height * width):
            if self._pixels.empty():
                late, row = await select(self._pixels.get(), ClockCycles(self._clock, patience))
                assert not late, (
                    f"the module hangs: only {at:,} of {height * width:,} pixels came out"
                )
            else:
                row = self._pixels.get_nowait()
            assert all(each.is_resolvable for each in row), (
                f"pixel {divmod(at, width)[::-1]} holds X or Z: {row}"
            )
            rows.append([int(each) for each in row])
        planes = np.array(rows).T.reshape(-1, height, width)
        fields = dict(zip(self._signals, planes, strict=True))
        if (data := fields.pop("data", None)) is not None:
            fields |= {name: data >> 8 * at & 255 for at, name in enumerate(self._order[::-1])}
        return fields

    async def _watch(self, stalls: float, latency: int) -> None:
        await ClockCycles(self._clock, latency)
        while True:
            is_ready = random.random() >= stalls
            if self._ready is not None:
                self._ready.value = int(is_ready)
            await RisingEdge(self._clock)
            if is_ready and all(each.value == 1 for each in self._valids):
                self._pixels.put_nowait([each.value for each in self._signals.values()])


class Scoreboard:
    """Holds the frames of one video against a model. A channel within `tolerance` is right."""

    def __init__(self, model: Model = DEFAULT_MODEL, tolerance: int = 0) -> None:
        self._run, self._tolerance = Run(load_model(model)), tolerance

    def check(self, picture: Picture, received: Fields, order: Order | None = None) -> None:
        """Raises AssertionError, with the count, the first wrong pixel and any diagnosis."""
        pipeline, rgb = self._run.pipeline, as_rgb(picture, order)[None]
        output = "score" if "score" in received else "picture" if "r" in received else "mask"
        expected, _ = golden_frames(self._run, output, rgb)
        if received.keys() != expected.keys():
            raise InputError(
                f"the model gives {', '.join(expected)}, and the sink {', '.join(received)}"
            )
        values = {name: np.asarray(received[name]).reshape(rgb.shape[:3]) for name in expected}
        undefined = np.zeros(rgb.shape[:3], bool)
        for name, each in values.items():
            undefined |= ~np.isin(each, (0, 1, 255)) if name == "skin" else each >> 8 != 0
        actual = {k: (v > 0 if k == "skin" else v).astype(np.uint8) for k, v in values.items()}
        result = Result(pipeline, rgb, actual, expected, undefined, self._tolerance)
        if count := int(result.wrong.sum()):
            told = [f"{count:,} of {result.wrong.size:,} pixels differ", first_wrong(result)]
            raise AssertionError("\n".join([*told, *(each.text for each in diagnose(result))]))


def _check_roles(
    signals: dict[str, Any], fields: Sequence[str] | dict[str, int], *more: str
) -> None:
    roles = [*fields, "data", "valid", "de", "ready", *more]
    if unknown := signals.keys() - {*roles}:
        raise InputError(f"unknown signal {min(unknown)}: choose from {', '.join(roles)}")
    if "data" not in signals and (lacking := [each for each in fields if each not in signals]):
        raise InputError(f"give the signal {lacking[0]}, or `data`")
