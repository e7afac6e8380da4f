"""The bus between a processor's port and the registers."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..golden.tuning import WORD_BITS


def register_bus(words: int) -> wiring.Signature:
    """A write happens when `valid`, `write` and `ready` are high. `r_data` follows `address`."""
    return wiring.Signature(
        {
            "valid": Out(1),
            "ready": In(1),
            "write": Out(1),
            "address": Out(range(words)),
            "w_data": Out(WORD_BITS),
            "r_data": In(WORD_BITS),
        }
    )
