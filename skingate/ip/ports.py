"""What each port of an exported module means."""

from dataclasses import dataclass

from ..hdl import Design

_MEANINGS = {
    "clk aclk": "the clock; everything follows its rising edge",
    "rst": "synchronous reset, active high; it discards the pixels in flight",
    "aresetn": "synchronous reset, active low; it discards the pixels in flight",
    "valid tvalid": "a beat is offered",
    "ready tready": "an offered beat is taken",
    "first tuser": "a frame's first beat",
    "last tlast": "each line's last beat",
    "width": "the frame's width in pixels, sampled with its first beat",
    "height": "the frame's height in lines, sampled with its first beat",
    "de": "high on active pixels",
    "hsync": "line sync, of either polarity",
    "vsync": "frame sync, of either polarity",
    "r": "red",
    "g": "green",
    "b": "blue",
    "y": "luma",
    "c": "Cb on even pixels, Cr on odd ones",
    "cb": "blue chroma",
    "cr": "red chroma",
    "h": "hue",
    "s": "saturation",
    "v": "value",
    "skin": "1 on skin",
    "score": "0 to 255, higher for more likely skin",
}
_BY_NAME = {
    "o_overrun": "the source left too little blanking, or on video sent too large a frame",
    "r_valid": "a record is offered; one with `r_x0` > `r_x1` holds no region",
    "r_ready": "an offered record is taken",
    "r_last": "a frame's last record, even if it has no skin",
    "r_x0": "the box's first column",
    "r_y0": "the box's first line",
    "r_x1": "the box's last column",
    "r_y1": "the box's last line",
    "r_area": "the region's pixels",
    "r_sum_x": "the sum of their columns",
    "r_sum_y": "the sum of their lines",
    "r_sum_r": "the sum of their red",
    "r_sum_g": "the sum of their green",
    "r_sum_b": "the sum of their blue",
    "r_id": "the same in each frame, for as long as the region is tracked",
    "r_age": "the earlier frames in which it was seen, up to 255",
    "spi_sck": "SPI clock, mode 0, at most a tenth as fast as the clock; it may be asynchronous",
    "spi_cs_n": "low for a whole transfer",
    "spi_mosi": "data from the processor, highest bit first",
    "spi_miso": "data to it; always driven, so gate it with `spi_cs_n` on a shared bus",
    "irq": "a newer frame's regions are ready; low again after a snapshot",
    "r_dropped": "with `r_last`, the regions that found no room since the `r_last` before",
    "r_missed": "with `r_last`, the frames since then whose own last record found no room",
}
_BY_ENDING = {ending: text for endings, text in _MEANINGS.items() for ending in endings.split()}


@dataclass(frozen=True)
class Port:
    name: str
    is_input: bool
    bits: int
    meaning: str


def ports(design: Design, packings: dict[str, str]) -> list[Port]:
    """`packings` has the meanings of the `tdata` ports. AXI4-Lite's ports are given none."""
    return [
        Port(
            name,
            name not in design.outputs,
            design.widths.get(name, 1),
            (_BY_NAME | packings).get(name) or _BY_ENDING.get(name.rpartition("_")[2], ""),
        )
        for name in design.ports
    ]
