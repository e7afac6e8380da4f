# amaranth: UnusedElaboratable=no
"""The network engine as a circuit. docs/network.md lists its parts."""

from dataclasses import replace

from ...golden import Network
from ..stage import StageCircuit, StageConfig
from .circuit import NetworkCircuit
from .halver import Halver


def network_circuit(network: Network, config: StageConfig) -> StageCircuit:
    width, height = config.size
    if not network.halves(width):
        return NetworkCircuit(network, config)
    seen = max(network.halves_from - 1, -(-width // 2)), height
    return Halver(NetworkCircuit(network, replace(config, size=seen)), config, network.halves_from)
