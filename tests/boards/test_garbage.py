"""Seeded rubbish into each end of the link."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from skingate.boards import wire
from skingate.boards.host import Host, LinkError
from skingate.boards.wire import Identity, Packet, Reply, Request
from skingate.models import load_model
from skingate.support.errors import InputError

BOX = load_model("box")
QUICK = 0.005  # a time-out, in simulated seconds
SEEDS = pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 200), marks=pytest.mark.slow)], ids=["few", "many"]
)


def rubbish(pick, kinds):
    """Noise, or a sound packet that makes no sense, whole or cut off."""
    payload = pick.choice([b"", b"\xff" * 249, pick.randbytes(249), wire.frame_payload(0, 3)])
    packet = bytes(Packet(pick.choice(kinds), pick.randrange(3), pick.randrange(256), payload))
    cut = pick.randrange(wire.PACKET_BYTES)
    return pick.choice([packet, packet, packet[:cut], pick.randbytes(cut), b"\xa5" * cut])


@SEEDS
def test_the_board_recovers_from_anything(plug, picture, seeds):
    port = plug()
    for seed in seeds:
        pick, rgb = random.Random(seed), picture(30, 9, seed)
        sent = port.write(b"".join(rubbish(pick, [*Request, 0, 0xFF]) for _ in range(12)))
        port.advance(sent)  # the board may still be answering when the host comes
        assert np.array_equal(Host(port, BOX, timeout=QUICK).process(rgb), BOX.mask(rgb)), seed


class Meddler:
    """Loses, repeats, swaps and damages the board's packets, and adds some of its own."""

    in_waiting = 0

    def __init__(self, port, seed):
        self.port, self.write, self.pick = port, port.write, random.Random(seed)
        self.pending, self.heard = b"", []
        port.timeout = QUICK

    def read(self, size):
        if len(self.pending) < size and (raw := self.port.read(wire.PACKET_BYTES)):
            self.heard.append(raw)
            at, earlier = self.pick.randrange(len(raw)), self.pick.choice(self.heard)
            # A sound MASK with the right number would be the board's word, so none is forged.
            forged = rubbish(self.pick, [kind for kind in Reply if kind != Reply.MASK])
            faults = [b"", raw[:at], raw[:at] + b"?" + raw[at + 1 :], earlier + raw, forged + raw]
            self.pending += self.pick.choice(faults) if self.pick.random() < 0.15 else raw
        data, self.pending = self.pending[:size], self.pending[size:]
        return data


@SEEDS
def test_the_host_gives_the_right_mask_or_an_error(plug, picture, seeds):
    right = 0
    for seed in seeds:
        rgb = picture(83, 26, seed)
        with suppress(LinkError):
            assert np.array_equal(Host(Meddler(plug(), seed), BOX).process(rgb), BOX.mask(rgb))
            right += 1
    assert right >= len(seeds) / 2


class Parrot:
    in_waiting = 0

    def __init__(self, *packets):
        self.packets = [b"", *map(bytes, packets)]

    def write(self, data):
        pass

    def read(self, size):
        return self.packets.pop(0) if self.packets else b""


IDENTITY = Identity("box", BOX.fingerprint, "mask", 2, 4)


@pytest.mark.parametrize("kind", [Reply.SCORE, Reply.CHECKSUM, Reply.RECORDS, Reply.STORED])
def test_a_reply_of_another_kind_is_not_taken_for_a_mask(picture, kind):
    port = Parrot(Packet(Reply.IDENTITY, payload=bytes(IDENTITY)), Packet(kind, ack=2))
    with pytest.raises(LinkError, match=f"{kind.name} out of turn"):
        Host(port).process(picture(2, 2))


def test_any_identity_works_or_is_refused(picture):
    pick = random.Random(0)
    for _ in range(300):
        payload = bytearray(bytes(replace(IDENTITY, record_fields=4, record_slots=1)))
        payload[pick.choice([*range(8), *range(136, 144)])] = pick.choice([0, 1, 2, 3, 9, 255])
        replies = Packet(Reply.MASK, 0, 2), Packet(Reply.RECORDS, 1, 2, b"\x12")  # a closing status
        host = Host(Parrot(Packet(Reply.IDENTITY, payload=bytes(payload)), *replies))
        with suppress(LinkError, InputError):
            assert not host.process(picture(2, 2)).any()
