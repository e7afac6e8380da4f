"""How a pipeline meets the design around it."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral

from ..support.errors import InputError
from .family import FAMILIES
from .timing import TIMINGS, Timing
from .verilog.names import check_module_name

INTERFACES = ("bare", "stream", "axis", "video")
CONTROLS = ("axi-lite", "spi")
LANES = (1, 2, 4, 8)
LONGEST_SIDE = 65_535

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Options:
    """`size` fixes the frame's size; `max_size` adds the ports `i_width` and `i_height`.

    On `video` the size is measured instead, and `timing` is a mode, or its name, that must fit.
    The interface `board` is `stream` for a board's own source and sink; one whose sink is
    `always_ready` needs no FIFO. With `score_tap`, the chain has the input `threshold`, and gives
    the scores that it sees. `control` is a processor's port to the largest regions, and to the
    registers of a `tunable` circuit, which has AXI4-Lite otherwise.
    """

    interface: str = "bare"
    output: str = "mask"
    lanes: int = 1
    tunable: bool = False
    size: Size | None = None
    max_size: Size | None = None
    family: str | None = None
    name: str = "skingate"
    timing: Timing | str | None = None
    score_tap: bool = False
    control: str | None = None
    always_ready: bool = False

    def __post_init__(self) -> None:
        if self.interface != "board":
            _check_choice("interface", self.interface, INTERFACES)
            if self.always_ready:
                raise InputError("only a board's own sink can be always ready")
        _check_choice("number of lanes", self.lanes, LANES)
        object.__setattr__(self, "lanes", int(self.lanes))
        if self.family is not None:
            _check_choice("family", self.family, FAMILIES)
        if self.control is not None:
            _check_choice("control port", self.control, CONTROLS)
        check_module_name(self.name)
        if self.size is not None and self.max_size is not None:
            raise InputError("give a fixed size or a maximum size, not both")
        for field in ("size", "max_size"):
            if (size := getattr(self, field)) is not None:
                object.__setattr__(self, field, _checked_size(size))
        if self.mode:
            if self.interface != "video":
                raise InputError(f"--timing is for --interface video, not {self.interface}")
            if not (self.size or self.max_size):
                object.__setattr__(self, "size", self.mode.size)
            self.check_frame(*self.mode.size)

    @property
    def mode(self) -> Timing | None:
        if self.timing is None or isinstance(self.timing, Timing):
            return self.timing
        _check_choice("timing", self.timing, TIMINGS)
        return TIMINGS[self.timing]

    @property
    def modes(self) -> list[Timing]:
        """The standard modes whose size the circuit takes, and its own `timing`."""
        return [mode for mode in (*TIMINGS.values(), self.mode) if mode and self._takes(mode.size)]

    def _takes(self, size: Size) -> bool:
        fits = all(side <= most for side, most in zip(size, self.frame, strict=True))
        return size == self.size if self.size else fits

    @property
    def frame(self) -> Size:
        """The largest frame that the circuit takes."""
        return self.size or self.max_size or (LONGEST_SIDE, LONGEST_SIDE)

    @property
    def line_beats(self) -> int:
        return -(-self.frame[0] // self.lanes)

    def check_frame(self, width: int, height: int) -> None:
        """Refuse a frame that the circuit is not built for."""
        if (self.size or self.max_size) and not self._takes((width, height)):
            built = "at most " * (not self.size) + "{}x{}".format(*self.frame)
            raise InputError(f"a frame is {width}x{height}, and the circuit is built for {built}")


def _check_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in tuple(choices):
        raise InputError(f"unknown {what} {value!r}: choose from {', '.join(map(str, choices))}")


def _checked_size(size: object) -> Size:
    match size:
        case (Integral() as width, Integral() as height):
            if all(1 <= int(side) <= LONGEST_SIDE for side in (width, height)):
                return int(width), int(height)
    raise InputError(f"a size is a width and a height, each from 1 to {LONGEST_SIDE:,}: {size!r}")
