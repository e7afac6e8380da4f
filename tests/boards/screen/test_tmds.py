# amaranth: UnusedElaboratable=no
import numpy as np
import pytest

from skingate.boards.screen.tmds import TmdsEncoder
from skingate.hdl import Design
from skingate.sim import Compiled
from skingate.sim.monitor import decode_words


def flow_chart(byte, count):
    """The encoding algorithm of DVI 1.0, branch by branch: the word, and the next count."""
    d = [byte >> n & 1 for n in range(8)]
    xnor = sum(d) > 4 or (sum(d) == 4 and d[0] == 0)
    q = [d[0]]
    for bit in d[1:]:
        q.append(q[-1] ^ bit ^ xnor)
    q8, ones, zeros = int(not xnor), sum(q), 8 - sum(q)
    if count == 0 or ones == zeros:
        invert = not q8
        count += ones - zeros if q8 else zeros - ones
    elif (count > 0 and ones > zeros) or (count < 0 and zeros > ones):
        invert = True
        count += 2 * q8 + zeros - ones
    else:
        invert = False
        count += ones - zeros - 2 * (not q8)
    bits = [*(bit ^ invert for bit in q), q8, invert]
    return sum(bit << n for n, bit in enumerate(bits)), count


@pytest.fixture(scope="module")
def encode():
    """Takes bytes, with -1 - n for the control value n."""
    with Compiled(Design.of(TmdsEncoder())) as circuit:

        def encode(symbols):
            sent = np.array([-1, *symbols] + [-1] * TmdsEncoder.latency)
            pins = {"active": sent >= 0, "byte": sent % 256, "control": ~sent % 4}
            return circuit.run(pins)["word"][1 + TmdsEncoder.latency :]

        yield encode


def test_every_byte_from_every_running_disparity(encode):
    ways, queue = {0: []}, [0]  # the bytes that lead to each count
    for count in queue:
        for byte in range(256):
            if (after := flow_chart(byte, count)[1]) not in ways:
                ways[after] = [*ways[count], byte]
                queue.append(after)
    assert sorted(ways) == list(range(-8, 9, 2))

    sent, expected = [], []
    for way in ways.values():
        for byte in range(256):
            count = 0
            for each in (*way, byte, *[0xFE] * 8):  # that tail tells the counts apart
                word, count = flow_chart(each, count)
                sent.append(each)
                expected.append(word)
            sent.append(-1)
            expected.append(0b1101010100)
    words = encode(sent)
    assert words.tolist() == expected

    decoded, controls = decode_words((words[:, None] >> np.arange(10) & 1).astype(np.uint8))
    assert np.where(controls < 0, decoded, ~controls).tolist() == sent


def test_known_words(encode):
    assert encode([0, 0, 255, 255, 0x10, 0x55]).tolist() == [
        0x100,
        0x3FF,
        0x200,
        0xFF,
        0x1F0,
        0x133,
    ]
    assert encode([-1, -2, -3, -4]).tolist() == [0x354, 0x0AB, 0x154, 0x2AB]
