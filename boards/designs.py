# amaranth: UnusedElaboratable=no
"""The designs that a board can hold, and their options. Importing this does not import Amaranth."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from ..support.errors import InputError
from ..support.families import FAMILIES
from .capacity import size_of

if TYPE_CHECKING:
    from ..golden import Pipeline
    from .board import Board
    from .camera.options import CameraOptions
    from .pll import Pll

DESIGNS = ("link", "self-test", "camera")
CAMERA_MHZ = 25  # the fastest PCLK that a camera design takes
_HD_HEIGHT = 1080
CORE, CORE_DIVIDER = "core", 2  # a domain that is divided from `sync`, for a slow chip's pipeline


class Wiring(TypedDict, total=False):
    """The keywords that describe a camera, as the command line's options of the same names do."""

    camera_format: str | None
    swap_bytes: bool
    invert_vsync: bool
    invert_href: bool


class Choices(Wiring, total=False):
    """The keywords of a build, as the command line's options of the same names.

    The design "self-test" takes no frames, for a board that has no room for both.
    Stages are built for frames up to `max_size`, or else the board's own.
    With `program`, a bitstream that meets timing is also loaded into the attached board.
    With `force`, the results replace even files that skingate did not write.
    """

    design: str
    output: str
    tunable: bool
    max_size: tuple[int, int] | None
    baud: int | None
    program: bool
    force: bool


@dataclass(frozen=True)
class CameraDesign:
    """`top` names a component as "module:Class". It is made from a pipeline, its `CameraOptions`,
    `clock_hz`, `baud` and `tunable`. Its `attach`, as in `Chip`, connects its pins, and its
    `identity` describes it. Without `uart`, it has one only if it is tunable.

    `clock_mhz` is the least that `sync` runs at. `more_mhz` are further domains from the same PLL.
    With `divided`, it makes the domain `CORE`, and its pipeline runs there.
    """

    top: str
    clock_mhz: float
    more_mhz: dict[str, float] = field(default_factory=dict)
    uart: bool = False
    divided: bool = False


SCREEN = CameraDesign("skingate.boards.screen.top:Screen", 100, {"shift": 125, "pixel": 25})
WATCH = CameraDesign("skingate.boards.watch.top:Watch", 48, uart=True, divided=True)
CAMERA_DESIGNS = {
    **{f"ulx3s-{size}f": SCREEN for size in (25, 45, 85)},  # the frame buffer outgrows the 12F
    "icebreaker": WATCH,
}


@dataclass(frozen=True)
class Top:
    """A design's component, which has an `identity`, and its clocks.

    `clocks_mhz` has every domain, with any clock from a pin last. The pipeline runs in `core`.
    """

    component: Any
    pll: Pll
    clocks_mhz: dict[str, float]
    core: str
    previous_frame: bool


def camera_design(board: Board) -> CameraDesign:
    if board.name not in CAMERA_DESIGNS:
        raise InputError(
            f"{board.name} has no camera design, which needs a pin-out for the camera, a way "
            f"to show its results, and room: choose from {', '.join(CAMERA_DESIGNS)}"
        )
    return CAMERA_DESIGNS[board.name]


def camera_options(wiring: Wiring, input: str = "rgb888") -> CameraOptions:
    """A pipeline whose `input` is 4:2:2 needs that from its camera, so it is then the default."""
    from .camera.options import CameraOptions

    given: dict[str, Any] = {name: wiring.get(name) for name in Wiring.__annotations__}
    given["camera_format"] = given["camera_format"] or (input == "ycbcr422" and "yuv422")
    return CameraOptions(
        **{name.removeprefix("camera_"): value for name, value in given.items() if value}
    )


def check_choices(choices: Choices) -> None:
    """Refuse a choice that the design would ignore."""
    if unknown := choices.keys() - Choices.__annotations__.keys():
        raise TypeError(f"build() got an unexpected keyword argument {min(unknown)!r}")
    if (design := choices.get("design", "link")) not in DESIGNS:
        raise InputError(f"unknown design {design!r}: choose from {', '.join(DESIGNS)}")
    foreign = ("output", "max_size") if design == "camera" else Wiring.__annotations__
    refuse_choices(choices, foreign, design)


def refuse_choices(choices: Mapping[str, Any], names: Iterable[str], design: str) -> None:
    """Each of `names` must have been left at its default."""
    defaults = {"output": "mask", "lanes": 1}
    for name in names:
        if choices.get(name) and choices[name] != defaults.get(name):
            raise InputError(f"--{name.replace('_', '-')} does not apply to the {design} design")


def make_top(pipeline: Pipeline, board: Board, solve: Callable[..., Pll], choices: Choices) -> Top:
    """The design of `choices`. `solve` gives the board's PLL for the rates that it needs.

    If the part has no room for a network's own context, the design takes the previous frame's.
    """
    make = partial(_camera_top if choices.get("design") == "camera" else _link_top, board, solve)
    top = make(pipeline, choices)
    if not pipeline.is_network or _has_rams(top, board):
        return top
    live, lower = replace(pipeline, previous_frame=True), choices.copy()
    lower["max_size"] = choices.get("max_size") or (board.network_width, _HD_HEIGHT)
    others = (make(live, each) for each in (choices, lower))
    return next((each for each in others if _has_rams(each, board)), top)


def _has_rams(top: Top, board: Board) -> bool:
    """True where that cannot be told without synthesis."""
    from ..hdl.estimate import resources

    room = size_of(board.part)
    names = (name for name, family in FAMILIES.items() if board.part.startswith(family.prefix))
    if not (room and (family := next(names, None))):
        return True
    blocks, single_port, _ = resources(top.component, family)
    return blocks <= room.block_rams and single_port <= room.single_port_rams


def _camera_top(
    board: Board, solve: Callable[..., Pll], pipeline: Pipeline, choices: Choices
) -> Top:
    design, camera = camera_design(board), camera_options(choices, pipeline.input)
    tunable = choices.get("tunable", False)
    if choices.get("baud") and not (design.uart or tunable):
        raise InputError(
            f"--baud does not apply to the camera design of {board.name} without --tunable"
        )
    pll, make = solve(design.clock_mhz, **design.more_mhz), pkgutil.resolve_name(design.top)
    component = make(pipeline, camera, pll.mhz * 1e6, board.baud, tunable=tunable)
    divided = {CORE: pll.mhz / CORE_DIVIDER} if design.divided else {}
    clocks = pll.clocks_mhz | divided | {"camera": CAMERA_MHZ}
    core = CORE if design.divided else "sync"
    return Top(component, pll, clocks, core, pipeline.previous_frame)


def _link_top(board: Board, solve: Callable[..., Pll], pipeline: Pipeline, choices: Choices) -> Top:
    from .link import Link

    pll = solve(board.clock_mhz)
    frames = choices.get("design") != "self-test"
    link = Link(
        pipeline,
        pll.mhz * 1e6 / board.baud,
        choices.get("output", "mask"),
        tunable=choices.get("tunable", False),
        max_size=choices.get("max_size") or board.largest_frame(pipeline),
        frames=frames,
        self_test=None if frames and board.self_test else not frames,
    )
    return Top(link, pll, pll.clocks_mhz, "sync", pipeline.previous_frame)
