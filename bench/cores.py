"""Clock rate and area of the cores, beside their peers and targets."""

from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

from fabric import Figures, measure
from tables import against, table

from skingate import load_model
from skingate.hdl import Options, top_level

PARTS = ("hx8k", "up5k", "ecp5")
HEADINGS = ("Cells", "Block RAMs", "HX8K MHz", "MHz per cell", "UP5K MHz", "ECP5 MHz")
# HX8K MHz, MHz per cell, UP5K MHz, ECP5 MHz
TARGETS = {
    "ycbcr": (231, 0.56, 82, 320),
    "box": (250, 0.86, 90, 320),
    "ellipse": (200, 0.30, 75, 250),
}
# Each of its six bounds takes logic.
OTHERS = {"hsv-bounds": load_model(in_range=("hsv", (3, 48, 80), (20, 200, 250)))}
STREAM_SHARE = 0.9
UHD_120_MPIXELS = 1188
# Other projects' cores by the same method; recorded here, not rebuilt. Cells, then MHz by part.
PEERS = {
    "converter: `isp_csc`, bxinquan/zynq_cam_isp_demo": (512, 115.2, 40.8, 169.2),
    "converter: freecores/jpegencode": (766, 113.9, 42.8, 147.3),
    "converter: enjoy-digital/litevideo": (588, 154.6, 55.1, 161.3),
    "converter and box: siimnzou/FPGA_DIP": (385, 132.3, 49.7, 185.4),
}


def measured(jobs: list[tuple[str, Options, str]]) -> list[Figures]:
    """Each job is a model's name and any stages, its options, and a part."""
    designs = []
    for words, options, _ in jobs:
        model, *stages = words.split()
        designs.append(top_level(load_model(OTHERS.get(model, model), stages=stages), options))
    for design in designs:
        design.verilog()  # Amaranth is not thread-safe; the tools that follow are other processes
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(measure, designs, [part for *_, part in jobs]))


def headline() -> str:
    rows: list[tuple[object, ...]] = []
    for model, (hx, density, up, ecp) in TARGETS.items():
        jobs = [(model, Options(each), part) for each in ("bare", "stream") for part in PARTS]
        bare, stream = (found := measured(jobs))[:3], found[3:]
        rates = against(bare[0].mhz, hx), against(bare[1].mhz, up), against(bare[2].mhz, ecp)
        per_cell = against(bare[0].mhz / bare[0].cells, density, ".2f")
        rows.append((f"`{model}`", bare[0].cells, bare[0].rams, rates[0], per_cell, *rates[1:]))
        kept = [against(b.mhz, STREAM_SHARE * a.mhz) for a, b in zip(bare, stream, strict=True)]
        rows.append(
            (f"`{model}`, `stream`", stream[0].cells, stream[0].rams, kept[0], "", *kept[1:])
        )
    for peer, (cells, hx_mhz, *others) in PEERS.items():
        mhz = [f"{each:.0f}" for each in (hx_mhz, *others)]
        rows.append((peer, cells, 0, mhz[0], f"{hx_mhz / cells:.2f}", *mhz[1:]))
    return table(("Core", *HEADINGS), rows)


def lanes() -> str:
    counts = (1, 2, 4, 8)
    jobs = [("ellipse", Options(lanes=count), "ecp5") for count in counts]
    rows = []
    for count, found in zip(counts, measured(jobs), strict=True):
        rate = (
            against(count * found.mhz, UHD_120_MPIXELS)
            if count == 8
            else f"{count * found.mhz:.0f}"
        )
        rows.append((count, found.cells, round(found.cells / count), f"{found.mhz:.0f}", rate))
    return table(("Lanes", "ECP5 LUTs", "LUTs a lane", "MHz", "Mpixel/s"), rows)
