"""The host against things that are not a working board."""

import numpy as np
import pytest
import serial

from skingate.boards.host import Host, LinkError
from skingate.boards.wire import Identity, Packet, Reply
from skingate.support.errors import InputError

IDENTITY = bytes(Identity("box", "00", "mask", 2, 4, max_width=10, max_height=10))
FRAME = np.zeros((4, 4, 3), np.uint8)


class Scripted:
    """Answers its first writes with `replies`, then sends `filler` for ever."""

    def __init__(self, *replies, filler=b""):
        self.replies, self.filler, self.pending = list(replies), filler, b""

    @property
    def in_waiting(self):
        return len(self.pending)

    def write(self, data):
        self.pending += bytes(self.replies.pop(0)) if self.replies else b""

    def read(self, size):
        data, self.pending = self.pending[:size], self.pending[size:]
        return data + self.filler * (size - len(data))


def greeting(payload=IDENTITY):
    return Packet(Reply.IDENTITY, payload=payload)


@pytest.mark.parametrize(
    ("port", "message"),
    [
        (Scripted(), "no board answers"),
        (Scripted(filler=b"x"), "no board answers"),
        (Scripted(greeting(b"\x09" + IDENTITY[1:])), "link version 9"),
        (Scripted(greeting(b"\x02" + IDENTITY[1:-2])), "link version 2.*build it again"),
        (Scripted(greeting()), "stopped answering"),
        (Scripted(greeting(), filler=b"x"), "stopped answering"),
        (Scripted(greeting(), Packet(Reply.ACK, ack=1), greeting()), "has been reset"),
    ],
)
def test_a_broken_board_is_reported(port, message):
    with pytest.raises(LinkError, match=message):
        Host(port).process(FRAME)


def test_a_pyserial_port_that_only_echoes_is_no_board():
    with serial.serial_for_url("loop://") as port, pytest.raises(LinkError, match="no board"):
        Host(port, timeout=0.001).identify()


def test_4_2_2_needs_an_even_width():
    identity = Identity("box", "00", input="ycbcr422")
    with pytest.raises(InputError, match="a width of 3 is odd"):
        Host(Scripted(greeting(bytes(identity)))).process(FRAME[:, :3])


def test_a_lost_hello_is_sent_again():
    assert Host(Scripted(b"", b"", greeting())).identify().model == "box"


@pytest.mark.parametrize(
    "frame", [FRAME[0], FRAME[:0], FRAME[..., :2], FRAME / 2, np.zeros((1, 11, 3), np.uint8)]
)
def test_a_frame_that_the_board_cannot_take_is_refused(frame):
    with pytest.raises(InputError, match="frame"):
        Host(Scripted(greeting())).process(frame)
