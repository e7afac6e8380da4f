"""Clock rate and area of the stages."""

from dataclasses import replace

from cores import measured
from tables import against, table

from skingate.hdl import Options

HD = Options(size=(1920, 1080), family="ecp5")
UHD = replace(HD, size=(3840, 2160), lanes=4)
VIDEO_MHZ, HD_MHZ = 148.5, 230
FINDERS = "bbox", "regions"
HD_STAGES = (
    *("gray-world", "white-patch", "smooth:9", "texture", "ising", "adapt"),
    *("open:3", "close:15", "majority:15", "grow", "pcnn", *FINDERS),
)
LIVE_720P = Options("video", "picture", timing="1280x720p60", family="ecp5")
LIVE_4K = Options("video", lanes=4, timing="3840x2160p60", family="ecp5")
JOBS = [
    # The peer has 1,032 cells and 4 block RAMs, at 104.3 MHz.
    ("box open:3 bbox", Options("video", size=(2048, 1080)), "hx8k", 231),
    ("box open:3 bbox", Options(size=(2048, 1080)), "hx8k", 209),
    ("box", Options("axis", max_size=(1920, 1080)), "ecp5", 280),
    ("clean regions overlay", LIVE_720P, "ecp5-45f", 74.25),
    ("box open:5 bbox", LIVE_4K, "ecp5", VIDEO_MHZ),
    *((f"box {stage}", HD, "ecp5", HD_MHZ) for stage in HD_STAGES),
    *((f"box {each} overlay", replace(HD, output="picture"), "ecp5", HD_MHZ) for each in FINDERS),
    *((f"ellipse {stage}", UHD, "ecp5", VIDEO_MHZ) for stage in ("open:5", "smooth:5")),
]


def stages() -> str:
    rows = [
        (
            f"`{model}`",
            f"`{options.interface}`",
            "up to " * bool(options.max_size)
            + "{}x{}".format(*options.frame)
            + f", {options.lanes} lanes" * (options.lanes > 1),
            part.upper(),
            found.cells,
            found.rams,
            against(found.mhz, target),
        )
        for (model, options, part, target), found in zip(
            JOBS, measured([job[:3] for job in JOBS]), strict=True
        )
    ]
    heads = "Model and stages", "Interface", "Frame", "Part", "LUTs or cells", "Block RAMs", "MHz"
    return table(heads, rows)
