# amaranth: UnusedElaboratable=no
"""The network engine as a circuit. docs/network.md lists its parts."""

from dataclasses import replace

from ...golden import Network
from ..stage import StageCircuit, StageConfig
from .circuit import NetworkCircuit
from .decimator import Decimator


def network_circuit(network: Network, config: StageConfig) -> StageCircuit:
    """The network's stage, with a `Decimator` around it if frames can be wide enough to halve."""
    width, height = config.size
    if not network.halves(width):
        return NetworkCircuit(network, config)
    seen = max(network.halves_from - 1, -(-width // 2)), height
    halved = replace(config, size=seen, shortest_line=1, is_raster=False)  # its lines have gaps
    return Decimator(NetworkCircuit(network, halved), config, network.halves_from)
