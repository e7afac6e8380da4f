"""Limits on a circuit's size, so that too large a one is refused before it is built."""

from amaranth import Signal

from ..golden import Pipeline, Rule
from ..support.errors import InputError
from .datapath import Node, Sum
from .datapath.schedule import needed
from .engines.colour import Colour
from .engines.rule import rule_holds

MOST_BUFFERED_PIXELS = 8_000_000  # a shipped network's own context holds 6 million of an 8K frame
MOST_WINDOWS = 256
MOST_RULE_FLIP_FLOPS = 200_000


def check_windows(pipeline: Pipeline, lanes: int) -> None:
    windows = lanes * sum(part.radius > 0 for part in pipeline.parts)
    if windows > MOST_WINDOWS:
        raise InputError(
            f"the stages make {windows:,} windows in all lanes, and a circuit may have "
            f"{MOST_WINDOWS}: use fewer --lanes, stages or steps"
        )


def check_line_buffers(lines: int, width: int) -> None:
    if lines * width > MOST_BUFFERED_PIXELS:
        raise InputError(
            f"the circuit would hold {lines:,} lines of {width:,} pixels, and may hold "
            f"{MOST_BUFFERED_PIXELS:,} pixels: give a --size or --max-size up to "
            f"{MOST_BUFFERED_PIXELS // lines:,} wide"
        )


def check_rule(rule: Rule, lanes: int) -> None:
    channels = {name: Sum.of(Node.source(name, Signal(8))) for name in "rgb"}
    flip_flops = lanes * _flip_flops(rule_holds(rule, Colour(channels, rule.standard), {}))
    if flip_flops > MOST_RULE_FLIP_FLOPS:
        raise InputError(
            f"the rule needs about {flip_flops:,} flip-flops in all lanes, and may have "
            f"{MOST_RULE_FLIP_FLOPS:,}: use fewer --lanes, or fewer products and quotients"
        )


def _flip_flops(output: Node) -> int:
    """Each node has its own register, and one more for every clock that it waits to be read."""
    nodes = needed([output])
    last_read = {node: node.time for node in nodes}
    for node in nodes:
        for each in last_read.keys() & node.inputs:
            last_read[each] = max(last_read[each], node.time - node.clocks)
    return sum(node.width * (node.clocks + last_read[node] - node.time) for node in nodes)
