# amaranth: UnusedElaboratable=no
"""The whole link design at its two pins, driven by the real host code."""

from dataclasses import replace

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.fifo import SyncFIFOBuffered

from skingate.boards import BOARDS, wire
from skingate.boards.host import Host, LinkError
from skingate.boards.link import Link
from skingate.boards.wire import Packet, Reply, Request
from skingate.hdl import Design
from skingate.models import load_model
from skingate.sim import Compiled
from skingate.sim.serial import SerialPort
from skingate.support.errors import InputError

BOX = load_model("box")
ELLIPSE = load_model("ellipse")
OUTPUTS = pytest.mark.parametrize(
    ("model", "output", "golden"), [("box", "mask", BOX.mask), ("ellipse", "score", ELLIPSE.score)]
)
QUICK = 0.005  # a time-out, in simulated seconds, for a line with no latency


def assert_equal(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@OUTPUTS
def test_frames_of_changing_size_equal_golden(plug, picture, model, output, golden):
    host = Host(plug(model, output))
    # Around the ends of a mask byte, of a request, of a score reply and of a mask reply.
    sizes = [
        (1, 1),
        (7, 1),
        (1, 8),
        (3, 3),
        (83, 1),
        (42, 2),
        (83, 3),
        (1, 250),
        (83, 24),
        (1993, 1),
    ]
    for seed, size in enumerate(sizes):
        rgb = picture(*size, seed)
        assert_equal(host.process(rgb), golden(rgb))
    assert 0.2 < (golden(rgb) > 0).mean() < 0.99
    assert host.recoveries == 0


def test_the_board_names_its_model_and_a_wrong_one_is_reported(plug, picture):
    port = plug()
    assert Host(port, BOX).identify() == wire.Identity("box", BOX.fingerprint, "mask", 2, 4)
    with pytest.raises(LinkError, match=r"holds 'box' .*, not 'ellipse'"):
        Host(port, ELLIPSE).process(picture(2, 2))


@OUTPUTS
def test_a_slow_host_keeps_90_percent_of_the_line(plug, picture, model, output, golden):
    port = plug(model, output, latency=0.016)  # each way
    host = Host(port)
    host.identify()
    rgb, start, taken = picture(320, 240), port.seconds, []
    assert_equal(host.process(rgb, advance=taken.append), golden(rgb))
    assert rgb.size * 10 / (port.seconds - start) >= 0.9 * 3e6
    assert sum(taken) == 320 * 240


@pytest.mark.parametrize("skew", [0.98, 1.02])
def test_a_fractional_divider_tolerates_a_host_2_percent_off(plug, picture, skew):
    host = Host(plug(clocks_per_bit=25 / 3, skew=skew))
    rgb = picture(50, 41)
    assert_equal(host.process(rgb), BOX.mask(rgb))
    assert host.recoveries == 0


@pytest.mark.slow
@pytest.mark.parametrize("ratio", sorted({b.clock_mhz * 1e6 / b.baud for b in BOARDS.values()}))
def test_each_boards_own_divider_works(plug, picture, ratio):
    port = plug("ellipse", clocks_per_bit=ratio)
    host, rgb = Host(port), picture(9, 9)
    assert_equal(host.process(rgb), ELLIPSE.mask(rgb))
    assert host.recoveries == 0


class Late(wiring.Component):
    """Keeps back `core`'s results until it has `pixels` of them."""

    def __init__(self, core, pixels):
        self.core, self.pixels = core, pixels
        super().__init__(core.signature)

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = self.core
        m.submodules.fifo = fifo = SyncFIFOBuffered(width=core.o.p.shape().size, depth=self.pixels)
        wiring.connect(m, wiring.flipped(self.i), core.i)
        wiring.connect(m, core.o, fifo.w_stream)
        released = Signal()
        m.d.sync += released.eq(released | (fifo.level == self.pixels))
        with m.If(released):
            wiring.connect(m, fifo.r_stream, wiring.flipped(self.o))
        return m


def test_results_may_come_a_whole_frame_late(picture):
    rgb = picture(100, 60)  # more scores than the reply buffer holds
    link = Link(BOX, 4, "score")
    link.core = Late(link.core, 100 * 60)
    with Compiled(Design.of(link)) as circuit:
        host = Host(SerialPort(circuit, clocks_per_bit=4, baud=3_000_000))
        assert_equal(host.process(rgb), BOX.score(rgb))
    assert host.recoveries == 0


class NoisyLine:
    """Inverts one pin for anything from part of a bit to several bytes, now and then."""

    def __init__(self, circuit, pin):
        self.circuit, self.pin, self.random = circuit, pin, np.random.default_rng(1)

    def run(self, inputs):
        rx = inputs["rx"]
        noise = np.zeros_like(rx)
        if self.random.random() < 0.02:
            noise[self.random.integers(rx.size) :][: 2 ** self.random.integers(1, 9)] = 1
        tx = self.circuit.run({"rx": rx ^ noise if self.pin == "rx" else rx})["tx"]
        return {"tx": tx ^ noise if self.pin == "tx" else tx}


@OUTPUTS
@pytest.mark.parametrize("pin", ["rx", "tx"])
def test_noise_on_a_pin_costs_only_time(plug, picture, pin, model, output, golden):
    host = Host(plug(model, output, wrap=lambda circuit: NoisyLine(circuit, pin)), timeout=QUICK)
    rgb = picture(100, 40 if pin == "rx" else 200)
    assert_equal(host.process(rgb), golden(rgb))
    assert host.recoveries > 0


@OUTPUTS
def test_replies_lost_for_a_while_are_all_sent_again(plug, picture, model, output, golden):
    class CutWire:
        def __init__(self, circuit):
            self.circuit = circuit

        def run(self, inputs):
            return {"tx": self.circuit.run(inputs)["tx"] | (0.01 < port.seconds < 0.15)}

    port = plug(model, output, wrap=CutWire)
    host = Host(port, timeout=0.05)
    rgb = picture(100, 100)
    assert_equal(host.process(rgb), golden(rgb))
    assert host.recoveries > 0


def test_an_interrupted_frame_does_not_spoil_the_next(plug, picture):
    def interrupt(pixels):
        if pixels:
            raise KeyboardInterrupt

    host = Host(plug())
    with pytest.raises(KeyboardInterrupt):
        host.process(picture(100, 100), advance=interrupt)
    rgb = picture(31, 17, seed=1)
    assert_equal(host.process(rgb), BOX.mask(rgb))


def converse(port, *parts):
    """Send raw bytes, and return every reply up to the silence that follows."""
    port.timeout = QUICK
    port.write(b"".join(map(bytes, parts)))
    received = bytearray()
    while data := port.read(wire.PACKET_BYTES):
        received += data
    return wire.take_packets(received)


def pixels(sequence, rgb):
    return bytes(Packet(Request.PIXELS, sequence, 0, rgb.tobytes()))


def flip(raw, at):
    return raw[:at] + bytes([raw[at] ^ 0x10]) + raw[at + 1 :]


DAMAGE = {
    **{name: lambda raw, at=at: flip(raw, at) for name, at in wire.OFFSETS.items()},
    "payload": lambda raw: flip(raw, 100),
    "cut": lambda raw: raw[:100],
    "lost byte": lambda raw: raw[:100] + raw[101:],
    "extra byte": lambda raw: raw[:100] + raw[99:],
    "repeated": lambda raw: pixels(1, np.zeros(249, np.uint8)),
    "early": lambda raw: pixels(3, np.zeros(249, np.uint8)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_packet_never_reaches_the_core(plug, picture, damage):
    port, rgb = plug(), picture(83, 2)
    frame = Packet(Request.FRAME, 0, 0, wire.frame_payload(83, 2))
    bad = DAMAGE[damage](pixels(2, np.zeros_like(rgb[1])))  # it would complete the frame
    replies = converse(port, frame, pixels(1, rgb[0]), bad, wire.FLUSH)
    assert {reply.kind for reply in replies} == {Reply.IDENTITY, Reply.ACK}
    assert replies[-1].ack == 2

    (mask,) = (each for each in converse(port, pixels(2, rgb[1])) if each.kind == Reply.MASK)
    assert mask.payload == np.packbits(BOX.mask(rgb), bitorder="little").tobytes().ljust(249, b"\0")


def test_an_unknown_request_is_acknowledged_and_skipped(plug, picture):
    rgb = picture(83, 1)
    frame = Packet(Request.FRAME, 0, 0, wire.frame_payload(83, 1))
    replies = converse(plug(), frame, Packet(wire.NUMBERED | 0x33, 1), pixels(2, rgb))
    (mask,) = (each for each in replies if each.kind == Reply.MASK)
    assert_equal(wire.decode_results("mask", mask.payload, 83), BOX.mask(rgb)[0])


def test_a_full_board_refuses_requests_rather_than_lose_replies(plug, picture):
    port, rgb = plug("ellipse", "score"), picture(83, 60)
    frame = Packet(Request.FRAME, 0, 0, wire.frame_payload(83, 60))
    requests = [pixels(1 + y, line) for y, line in enumerate(rgb)]

    def scores(replies):
        return b"".join(each.payload for each in replies if each.kind == Reply.SCORE)

    replies = converse(port, frame, *requests)  # none of which acknowledges anything
    assert replies[-1].ack < 61
    held = ELLIPSE.score(rgb).tobytes()[: 16 * wire.PAYLOAD_BYTES]
    assert scores(replies) == held
    assert scores(converse(port, Packet(Request.RESEND))) == held

    rest = [
        Packet(Request.PIXELS, number, 16, rgb[number - 1].tobytes())
        for number in range(replies[-1].ack, 61)
    ]
    replies = converse(port, Packet(Request.ACK, ack=16)) + converse(port, *rest)
    assert held + scores(replies) == ELLIPSE.score(rgb).tobytes()


def test_a_link_that_cannot_work_is_refused():
    with pytest.raises(InputError, match="needs 4 clocks a bit"):
        Link(BOX, 3)
    with pytest.raises(InputError, match="not 'picture'"):
        Link(BOX, 16, "picture")


@pytest.mark.parametrize(
    ("input", "standard"),
    [("ycbcr422", "bt709"), pytest.param("rgb565", "opencv", marks=pytest.mark.slow)],
)
def test_narrow_inputs_take_two_bytes_a_pixel(picture, input, standard):
    model = replace(BOX, input=input).with_standard(standard)
    with Compiled(Design.of(Link(model, 4))) as circuit:
        port = SerialPort(circuit, clocks_per_bit=4, baud=3_000_000)
        host = Host(port)  # which learns the format from the board
        for size in (2, 1), (124, 1), (126, 3), (166, 60):
            rgb, start, taken = picture(*size), port.seconds, []
            assert_equal(host.process(rgb, advance=taken.append), model.mask(rgb))
        assert 2 < (port.seconds - start) * 3e5 / sum(taken) < 2.2
        assert (model.mask(rgb) != BOX.mask(rgb)).any() and host.recoveries == 0
        assert host.self_test() == wire.checksum("mask", wire.sweep_results(model, "mask"))
        with pytest.raises(LinkError, match=f"not rgb888: give --input {input}"):
            Host(port, BOX).identify()
