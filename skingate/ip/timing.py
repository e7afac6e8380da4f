"""A circuit's timing in words, and as a diagram of the testbench's first beats."""

from collections.abc import Sequence

from ..hdl import Chain
from ..hdl.frames.blanking import Blanking
from .ports import Port
from .vectors import Vector

DIAGRAM_BEATS = 8  # even, so that no 4:2:2 pixel is left waiting for its pair
_STEP = 4  # characters a clock
_HIGH, _LOW = "‾" * _STEP, "_" * _STEP
_MARKS = ("first", "last", "tuser", "tlast")
_COMMON_WIDTHS = (160, 320, 640, 800, 1024, 1280, 1920, 3840)


def latency_of(chain: Chain) -> str:
    return f"{chain.lines} lines and " * bool(chain.lines) + f"{chain.latency} clocks"


def listed_widths(widest: int) -> list[int]:
    return [*(each for each in _COMMON_WIDTHS if each < widest), widest]


def most_idle(blanking: Blanking, widest: int) -> tuple[int, int]:
    """The idle clocks after a line and after a frame that are enough for every width.

    A line just short of a network's whole cell may need the most.
    """
    widths = range(1, widest + 1)
    return max(map(blanking.idle_after_line, widths)), max(map(blanking.idle_after_frame, widths))


def diagram(ports: Sequence[Port], vectors: Sequence[Vector], latency: int) -> str:
    """Beat n's data is drawn as `n`. Idle clocks between input and output are left out."""
    shown = vectors[:DIAGRAM_BEATS]
    clocks = sorted({*range(len(shown) + 1), *range(latency - 1, latency + len(shown) + 1)})

    def drawn(port: str, clock: int) -> str:
        is_output, ending = port.startswith(("o_", "m_")), port.rpartition("_")[2]
        beat = clock - latency * is_output
        row = {}
        if 0 <= beat < len(shown):
            row = shown[beat].expected if is_output else shown[beat].sent
        if ending.endswith(("ready", "valid", "de")):
            return _HIGH if row or ending.endswith("ready") else _LOW
        if ending in _MARKS:
            return _HIGH if row.get(port) else _LOW
        matters = ending not in ("width", "height") or beat == 0
        return f"<{beat:2}>" if row and matters else "-" * _STEP

    def line(label: str, cells: Sequence[str]) -> str:
        gaps = (" ~ " * (clock > 0 and clock - 1 not in clocks) for clock in clocks)
        return (f"{label:15}" + "".join(map("".join, zip(gaps, cells, strict=True)))).rstrip()

    names = (port.name for port in ports if not port.name.startswith(("s_axil", "spi")))
    clock, _reset, *others = (name for name in names if not name.endswith("sync"))
    lines = [
        line("", [f"{each:<{_STEP}}" for each in clocks]),
        line(clock, ["‾‾__"] * len(clocks)),
        *(line(port, [drawn(port, each) for each in clocks]) for port in others),
    ]
    return "\n".join(lines)
