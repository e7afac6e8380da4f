"""A memory's declaration, and its initial contents in two forms."""

from .nets import literal
from .operators import Cell

LONGEST_CLEARING = 256  # words; Yosys unrolls a loop in time quadratic in its length


def initial_statements(name: str, memory: Cell) -> list[str]:
    """The form that is exported, which needs no other file."""
    width, depth = memory.number("WIDTH"), memory.number("SIZE")
    digits = memory.parameters.get("INIT")
    loop = f"for (at = 0; at < {depth}; at = at + 1) {name}[at] = {width}'d0;"
    clearing = [f"initial begin : clear_{name}", "  integer at;", f"  {loop}", "end"]
    if digits is None:  # no result depends on it, but simulators would spread its unknowns
        return ["`ifndef SYNTHESIS", *clearing, "`endif"]
    if "1" not in digits and depth <= LONGEST_CLEARING:
        return clearing
    entries = [f"{name}[{at}] = {literal(word)};" for at, word in enumerate(_words(memory))]
    across = max(1, 78 // (max(map(len, entries)) + 1))
    rows = (" ".join(entries[at : at + across]) for at in range(0, depth, across))
    # Yosys takes time quadratic in the size of an initial block.
    return [f"initial begin {row} end" for row in rows]


def hex_file(memory: Cell) -> str:
    """The form that `$readmemh` reads."""
    return "".join(f"{int(word.replace('x', '0'), 2):x}\n" for word in _words(memory))


def _words(memory: Cell) -> list[str]:
    width, digits = memory.number("WIDTH"), memory.parameters["INIT"]
    return [digits[at : at + width] for at in range(0, len(digits), width)][::-1]
