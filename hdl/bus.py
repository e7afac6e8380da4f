"""The bus between a processor's port and the registers."""

from collections.abc import Mapping
from functools import reduce
from itertools import batched
from operator import or_

from amaranth import Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..golden.tuning import WORD_BITS
from .flops import delayed, equal

READ_LATENCY = 4  # of `read_word`


def register_bus(words: int) -> wiring.Signature:
    """A write is offered with `valid` and `write`, until `ready`. `r_data` follows `address`."""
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


def read_word(m: Module, address: Value, words: Mapping[int, Value]) -> Value:
    """The word at `address`, or zero. They may lie far apart, so each clock has one LUT."""
    chosen = [Mux(equal(m, address, at, "is_read"), word, 0) for at, word in words.items()]
    pairs = (delayed(m, reduce(or_, pair), 1, "pair") for pair in batched(chosen, 2, strict=False))
    return delayed(m, reduce(or_, pairs), 1, "word")
