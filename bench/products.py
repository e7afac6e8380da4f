"""Clock rate and area of `steady`, regions, tracks, the effects and the control ports."""

from dataclasses import replace

from cores import measured
from stages import HD
from tables import against, table

from skingate.hdl import Options
from skingate.hdl.options import CONTROLS

HD_MHZ = 200
PICTURE = replace(HD, output="picture")
JOBS = [
    *((f"box {each}", HD, "ecp5", HD_MHZ) for each in ("steady", "regions:rgb", "regions track")),
    *(("box regions", replace(HD, control=each), "ecp5", HD_MHZ) for each in CONTROLS),
    *((f"box {each}", PICTURE, "ecp5", HD_MHZ) for each in ("tint", "pixelate:16", "blackout")),
    ("context regions track", Options("video", timing="1280x720p60", family="ecp5"), "ecp5", 74.25),
    (
        "ellipse open:3 regions track",
        Options(size=(640, 480), family="ice40", control="spi"),
        "up5k",
        48,
    ),
]


def products() -> str:
    found = measured([job[:3] for job in JOBS])
    rows = [
        (
            f"`{model}`" + f", `--control {options.control}`" * bool(options.control),
            "{}x{}".format(*options.frame) + ", `video`" * bool(options.mode),
            part.upper(),
            each.cells,
            each.rams,
            against(each.mhz, target),
        )
        for (model, options, part, target), each in zip(JOBS, found, strict=True)
    ]
    return table(("Model and stages", "Frame", "Part", "LUTs or cells", "Block RAMs", "MHz"), rows)
