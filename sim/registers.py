"""An AXI4-Lite master, for tuning a simulated circuit that is otherwise idle."""

from collections.abc import Iterable

import numpy as np

from ..support.errors import SkingateError
from .simulator import Columns, Simulator

_PATIENCE = 1000


def idle(circuit: Simulator) -> Columns:
    """One clock with no pixel and no reset."""
    ports = {"i_valid", "i_de", "rst"} & circuit.design.inputs.keys()
    return dict.fromkeys(ports, np.zeros(1, np.uint8))


def write_words(circuit: Simulator, words: Iterable[tuple[int, int]]) -> int:
    """Write whole words by index. Returns the clocks that it took."""
    clocks = 0
    for index, word in words:
        levels = {"awaddr": 4 * index, "wdata": word, "wstrb": 15, "bready": 1}
        levels |= {"awvalid": 1, "wvalid": 1}
        for _ in range(_PATIENCE):
            pins = {f"s_axil_{name}": np.array([level]) for name, level in levels.items()}
            seen = circuit.run(pins | idle(circuit))
            clocks += 1
            if seen["s_axil_bvalid"][0]:
                break
            for channel in ("aw", "w"):
                levels[f"{channel}valid"] &= not seen[f"s_axil_{channel}ready"][0]
        else:
            raise SkingateError("the circuit does not answer a register write")
    return clocks
