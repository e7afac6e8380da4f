# amaranth: UnusedElaboratable=no
"""The network engine as a circuit. docs/network.md lists its parts."""

from dataclasses import replace

from ...golden import Network
from ..stages.ticks import Place, StageCircuit
from .circuit import NetworkCircuit
from .halver import Halver


def network_circuit(network: Network, place: Place) -> StageCircuit:
    width, height = place.size
    if not network.halves(width):
        return NetworkCircuit(network, place)
    seen = max(network.halves_from - 1, -(-width // 2)), height
    return Halver(NetworkCircuit(network, replace(place, size=seen)), place, network.halves_from)
