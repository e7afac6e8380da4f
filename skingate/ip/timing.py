"""A circuit's timing in words, and as a diagram of the testbench's first beats."""

from collections.abc import Sequence

from ..hdl import Design
from ..hdl.stages import Staged
from .ports import Port
from .vectors import Vector

DIAGRAM_BEATS = 8  # even, so that no 4:2:2 pixel is left waiting for its pair
_STEP = 4  # characters a clock
_HIGH, _LOW = "‾" * _STEP, "_" * _STEP
_MARKS = ("first", "last", "tuser", "tlast", "de", "hsync", "vsync")
_COMMON_WIDTHS = (160, 320, 640, 800, 1024, 1280, 1920, 3840)


def staged_of(design: Design) -> Staged | None:
    inner = getattr(design.component, "inner", design.component)
    return inner if isinstance(inner, Staged) else None


def latency_of(design: Design) -> str:
    lines = staged.lines if (staged := staged_of(design)) else 0
    return f"{lines} lines and " * bool(lines) + f"{design.latency} clocks"


def idle_by_width(staged: Staged, widest: int) -> dict[int, tuple[int, int]]:
    """The idle clocks after a line, and after a frame, at common widths and at the widest."""
    widths = [*(each for each in _COMMON_WIDTHS if each < widest), widest]
    return {w: (staged.idle_after_line_at(w), staged.idle_after_frame(w)) for w in widths}


def most_idle(staged: Staged, widest: int) -> tuple[int, int]:
    """The same, enough for every width: a line just short of a whole cell may need the most."""
    widths = range(1, widest + 1)
    return max(map(staged.idle_after_line_at, widths)), max(map(staged.idle_after_frame, widths))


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
        if ending.endswith(("ready", "valid")):
            return _HIGH if row or ending.endswith("ready") else _LOW
        if ending in _MARKS:
            return _HIGH if row.get(port) else _LOW
        is_active = row and row.get(f"{port[0]}_de", 1)
        matters = ending not in ("width", "height") or beat == 0
        return f"<{beat:2}>" if is_active and matters else "-" * _STEP

    def line(label: str, cells: Sequence[str]) -> str:
        gaps = (" ~ " * (clock > 0 and clock - 1 not in clocks) for clock in clocks)
        return (f"{label:15}" + "".join(map("".join, zip(gaps, cells, strict=True)))).rstrip()

    clock, _reset, *others = (port.name for port in ports if not port.name.startswith("s_axil"))
    lines = [
        line("", [f"{each:<{_STEP}}" for each in clocks]),
        line(clock, ["‾‾__"] * len(clocks)),
        *(line(port, [drawn(port, each) for each in clocks]) for port in others),
    ]
    return "\n".join(lines)
