"""Whole designs on each board, as docs/speed.md lists them."""

from tempfile import TemporaryDirectory
from typing import Any

from tables import table

import skingate
from skingate.boards import BOARDS

_OTHERS: list[tuple[str, str, dict[str, Any]]] = [
    ("icestick", "ellipse", {"design": "self-test"}),
    ("icebreaker", "ellipse", {"output": "score"}),
    ("icebreaker", "box", {"tunable": True}),
    ("ulx3s-25f", "ellipse", {"tunable": True}),
    ("icebreaker", "context-small", {}),
    ("ulx3s-25f", "context", {}),
    ("icebreaker", "ellipse", {"design": "camera"}),
    ("icebreaker", "ellipse regions:256 track", {"design": "camera"}),
    ("ulx3s-25f", "ellipse", {"design": "camera"}),
    ("ulx3s-25f", "ellipse regions:256 track", {"design": "camera"}),
    ("ulx3s-25f", "box", {"design": "camera", "tunable": True}),
    ("ulx3s-45f", "context", {"design": "camera"}),
]


def builds() -> str:
    rows = [_row(name, "ellipse", {}) for name in BOARDS] + [_row(*each) for each in _OTHERS]
    return table(["Board", "Design", "Logic", "Block RAMs", "Clock, MHz", "Fmax, MHz"], rows)


def _row(board: str, words: str, options: dict[str, Any]) -> list[str]:
    model, *stages = words.split()
    with TemporaryDirectory() as out:
        built = skingate.build(
            skingate.load_model(model, stages=stages), board=board, out=out, **options
        )
    used = {name: "{used:,} of {available:,}".format(**n) for name, n in built.resources.items()}
    if "logic_cells" in used:
        logic = f"{used['logic_cells']} cells"
    else:
        logic = f"{used['luts']} LUTs, {built.resources['flip_flops']['used']:,} flip-flops"
    flags = (f" --{name}" + f" {value}" * (value is not True) for name, value in options.items())
    fmax = f"{'' if built.timing_met else '**missed:** '}{built.fmax_mhz:.0f}"
    design = f"`{' --stage '.join([model, *stages])}{''.join(flags)}`"
    return [f"`{board}`", design, logic, used["block_rams"], f"{built.clock_mhz:g}", fmax]
