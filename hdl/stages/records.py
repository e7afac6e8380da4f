"""The records of `bbox` and `regions`, and what the two circuits share."""

from amaranth import Value
from amaranth.lib import data
from amaranth.lib.wiring import Out

from ...golden import Pipeline
from ...golden.stages import Phase
from ...golden.stages.regions import Bbox, Region
from ..options import Options
from ..stage import StageCircuit, StageConfig
from ..streams import free_running

BOX = ("x0", "y0", "x1", "y1")
HANDOVER = 4  # clocks from a frame's last record until the overlay can draw its boxes


def record_bits(size: tuple[int, int]) -> dict[str, int]:
    """The width of each of a Region's fields, on frames up to `size`."""
    x, y, area = size[0] - 1, size[1] - 1, size[0] * size[1]
    most = {"x0": x, "y0": y, "x1": x, "y1": y, "area": area}
    most |= {"sum_x": area * x // 2, "sum_y": area * y // 2}
    return {name: max(1, value.bit_length()) for name, value in most.items()}


def record_layout(pipeline: Pipeline, options: Options) -> data.StructLayout | None:
    """The one form of a record. `last` marks each frame's last, and x0 > x1 that it is empty."""
    finder = next((each for each in pipeline.stages if each.phase is Phase.REGIONS), None)
    if finder is None:
        return None
    fields, bits = BOX if isinstance(finder, Bbox) else Region._fields, record_bits(options.frame)
    return data.StructLayout({name: bits[name] for name in fields} | {"last": 1})


class FinderCircuit(StageCircuit):
    """Passes beats on in the same clock, and gives records on `r`, at least 2 clocks apart."""

    latency = 0

    def __init__(self, config: StageConfig) -> None:
        assert config.records
        super().__init__(config, r=Out(free_running(config.records)))


def exceeds(a: Value, b: Value) -> Value:
    """a > b as a borrow. For `>`, Yosys puts a slow test of equality behind the carry chain."""
    return (b - a)[-1]
