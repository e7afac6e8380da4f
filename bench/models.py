"""Other models, scores and tunable cores. accuracy.py has every shipped model's mask."""

from cores import measured
from tables import against, table

from skingate.hdl import Options

ECP5, ICE40 = Options(family="ecp5"), Options(family="ice40")
SCORE, TUNABLE = Options(output="score", family="ecp5"), Options(tunable=True, family="ecp5")
# The model, its options, the part, the least MHz, and any limit on LUTs or cells.
JOBS = [
    ("hsv-bounds", Options(), "hx8k", 231, 600),
    ("hsv", Options(), "ecp5", 148.5, None),
    ("hsu", ECP5, "ecp5", 148.5, 1229),
    *((name, SCORE, "ecp5", 148.5, None) for name in ("ellipse", "hsu", "bayes", "bayes-small")),
    ("ellipse", TUNABLE, "ecp5", 250, 1000),
    *((name, TUNABLE, "ecp5", 148.5, None) for name in ("box", "bayes")),
    *((name, ICE40, "up5k", 50, None) for name in ("bayes", "bayes-small")),
    ("bayes-small", Options(output="score", family="ice40"), "up5k", 50, None),
]


def models() -> str:
    rows = [
        (
            f"`{name}`",
            options.output + ", tunable" * options.tunable,
            part.upper(),
            against(found.cells, cells, at_most=True) if cells else found.cells,
            found.rams,
            found.multipliers,
            against(found.mhz, mhz),
        )
        for (name, options, part, mhz, cells), found in zip(
            JOBS, measured([job[:3] for job in JOBS]), strict=True
        )
    ]
    return table(("Model", "Output", "Part", "LUTs or cells", "Block RAMs", "DSPs", "MHz"), rows)
