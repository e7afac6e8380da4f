# amaranth: UnusedElaboratable=no
"""The network engine as a circuit.

`features` and `pooling` turn pixels into cells. For each row of cells, `scheduler` has `processor`
compute one row of each layer that is due, as `plan` and `program` lay out. `context_store` keeps
the last layer, and `interpolator` and `guide` turn it into each pixel's score. `circuit` joins
them.
"""

from ...golden import Network
from ..options import Options
from ..stage import StageConfig
from .circuit import NetworkCircuit


def network_circuit(
    network: Network, previous_frame: bool, options: Options, config: StageConfig
) -> NetworkCircuit:
    """It has twice the multipliers if it then keeps up with more modes of video."""
    abreast = (1, 2) if options.interface == "video" else (1,)
    circuits = (NetworkCircuit(network, previous_frame, each, config) for each in abreast)
    return max(circuits, key=lambda circuit: _modes_kept_up(circuit, options))


def _modes_kept_up(circuit: NetworkCircuit, options: Options) -> int:
    assert circuit.workload
    return sum(circuit.workload.keeps_up(mode, options.lanes) for mode in options.modes)
