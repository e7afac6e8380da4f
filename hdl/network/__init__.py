# amaranth: UnusedElaboratable=no
"""The network engine as a circuit. docs/network.md lists its parts."""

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
