"""A generic `Ram` that starts with contents, shaped so that it fills whole iCE40 blocks.

Yosys 0.71 loses initial bits in a block that is not full. So the words repeat up to a round depth,
and a bit repeats up to a round width. A ROM does not store a bit that never changes, as Yosys would
drop it. Other tools round the depth up as far anyway.
"""

from collections.abc import Sequence
from math import gcd
from typing import TYPE_CHECKING

import numpy as np
from amaranth import Cat, Const, Module, Value
from amaranth.utils import ceil_log2

if TYPE_CHECKING:
    from . import Ram

_WIDEST, _SHALLOWEST, _DEEPEST = 16, 256, 2048  # a block's aspects


def filled_words(m: Module, ram: Ram, words: Sequence[int]) -> Value:
    """The word that was read, a clock later."""
    step = min(1 << ceil_log2(ram.depth), _DEEPEST)
    depth, width = -(-ram.depth // step) * step, len(Value.cast(ram.r_data))
    table = np.resize(np.array([*words, *[0] * (ram.depth - len(words))], object), depth)
    bits = [table >> at & 1 for at in range(width)]
    word: list[Value] = [Const(each[0], 1) for each in bits]
    stored = [at for at in range(width) if ram.writable or np.ptp(bits[at])]
    if not stored:
        return Cat(word)
    lanes = _WIDEST // gcd(_WIDEST, -(-depth // _SHALLOWEST))
    columns = stored + stored[:1] * (-len(stored) % lanes)
    init = sum(bits[at] << place for place, at in enumerate(columns))
    given = Cat(Value.cast(ram.w_data)[at] for at in columns) if ram.writable else None
    read = ram.inferred(m, len(columns), depth, np.asarray(init).tolist(), given)
    for at, bit in zip(stored, read, strict=False):
        word[at] = bit
    return Cat(word)
