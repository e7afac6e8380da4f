"""The records of `bbox`, `regions` and `track`, and what their circuits share."""

from amaranth import Value
from amaranth.lib import data
from amaranth.lib.wiring import Out

from ...golden import Pipeline
from ...golden.stages.region import BOX, COLOUR_SUMS, TRACK_BITS, Region
from ...golden.stages.regions import ColourRegions
from ..options import Options
from ..stage import StageCircuit, StageConfig
from ..streams import free_running

HANDOVER = 4  # clocks from a frame's last record until the overlay can draw its boxes


def record_bits(size: tuple[int, int]) -> dict[str, int]:
    """The width of each field that a record can have, on frames up to `size`."""
    x, y, area = size[0] - 1, size[1] - 1, size[0] * size[1]
    most = {"x0": x, "y0": y, "x1": x, "y1": y, "area": area}
    most |= {"sum_x": area * x // 2, "sum_y": area * y // 2}
    most |= dict.fromkeys(COLOUR_SUMS, 255 * area)
    return {name: max(1, value.bit_length()) for name, value in most.items()} | TRACK_BITS


def record_layout(pipeline: Pipeline, options: Options) -> data.StructLayout | None:
    """The one form of a record. `last` marks each frame's last, and x0 > x1 that it is empty."""
    if not pipeline.finds_regions:
        return None
    fields = [*BOX] if pipeline.has("bbox") else [*Region._fields]
    fields += COLOUR_SUMS * any(isinstance(each, ColourRegions) for each in pipeline.stages)
    fields += [*TRACK_BITS] * pipeline.has("track")
    bits = record_bits(options.frame)
    return data.StructLayout({name: bits[name] for name in fields} | {"last": 1})


def record_fields(record: data.StructLayout) -> list[str]:
    return [name for name in record.members if name != "last"]


def without(record: data.StructLayout, *names: str) -> data.StructLayout:
    return data.StructLayout({k: v for k, v in record.members.items() if k not in names})


class FinderCircuit(StageCircuit):
    """Passes beats on in the same clock, and gives records on `r`, at least 2 clocks apart."""

    latency = 0

    def __init__(self, config: StageConfig) -> None:
        assert config.records
        super().__init__(config, r=Out(free_running(without(config.records, *TRACK_BITS))))


def exceeds(a: Value, b: Value | int) -> Value:
    """a > b as a borrow. For `>`, Yosys puts a slow test of equality behind the carry chain."""
    return (b - a)[-1]
