"""The host's end of the link."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Protocol

import numpy as np

from ..golden import Pipeline
from ..golden.pixels import encode
from ..support.errors import InputError, SkingateError
from . import wire
from .detectors import boxed, with_finder
from .pixel_words import pixel_bytes, to_bytes, to_words
from .records import RecordDecoder
from .wire import Identity, Packet, Reply, Request

_RETRIES = 20
_SWEEP_RETRIES = 50  # the board is silent for 2^24 clocks: 1.05 s at the slowest PLL's 16 MHz

Advance = Callable[[int], object]


def _ignore(count: int) -> None:
    pass


class LinkError(SkingateError):
    """A board that does not answer, or is not the one expected."""


class NoAnswer(LinkError):
    """Nothing on the port speaks the link."""


class SerialDevice(Protocol):
    """The part of `serial.Serial` that the link uses. `read` gives up after `timeout` seconds."""

    timeout: float | None

    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...


class Host:
    """Talks to the board on `port`, which must hold the pipeline `expected` if that is given.

    A tunable board need only hold a pipeline of the same shape, and is set to `expected`.
    `previous_frame` says that it holds the expected network, but with that option.
    When the line has been silent for `timeout` seconds, both ends send again whatever has not been
    acknowledged; `recoveries` counts these. Twenty in a row without progress raise `LinkError`.
    """

    def __init__(
        self, port: SerialDevice, expected: Pipeline | None = None, *, timeout: float = 0.1
    ) -> None:
        port.timeout = timeout
        self.recoveries, self.previous_frame = 0, False
        self.records: wire.Records | None = None  # the last frame's, if the board reports any
        self._port, self._expected = port, expected
        self._received = bytearray()
        self._identity: Identity | None = None  # None whenever the board's state is unknown
        self._requests = self._replies = 0  # numbered packets delivered since the last HELLO
        self._failures = self._chatter = 0  # time-outs and bytes since the last progress

    @property
    def identity(self) -> Identity:
        return self._identity or self.identify()

    def identify(self) -> Identity:
        """Reset the board, and ask what it holds."""
        self._identity = None
        self._requests = self._replies = 0
        self._port.read(self._port.in_waiting)  # left over from whoever had the port before
        self._received.clear()
        self._progress()
        identity, expected = self._greet(), self._expected
        if expected is not None:
            if identity.camera:
                expected = with_finder(expected) if identity.record_slots else boxed(expected)
            if identity.input != expected.input:
                raise LinkError(
                    f"the board's model takes {identity.input} pixels, not {expected.input}: "
                    f"give --input {identity.input}, or build and program it again"
                )
            fingerprint, writes = wire.circuit_for(expected, identity.tunable)
            if expected.is_network and identity.fingerprint != fingerprint:
                live = wire.circuit_for(replace(expected, previous_frame=True), identity.tunable)
                self.previous_frame = identity.fingerprint == live[0]
            if identity.fingerprint != fingerprint and not self.previous_frame:
                held = "a tunable circuit for " * identity.tunable + repr(identity.model)
                wanted = "one for " * identity.tunable + repr(expected.name)
                raise LinkError(
                    f"the board holds {held} ({identity.fingerprint[:8]}), not "
                    f"{wanted} ({fingerprint[:8]}): build and program it again"
                )
            self._exchange(identity, writes)
        self._identity = identity
        return identity

    def ask(
        self,
        reply: Reply,
        *requests: tuple[Request, bytes],
        wanted: int = 0,
        advance: Advance = _ignore,
    ) -> bytearray:
        """Deliver `requests`, and return whole payloads of `reply`, at least `wanted` bytes.

        `advance` is told of each further number of bytes that have come.
        """
        return self._exchange(self.identity, requests, reply, wanted, received=advance)

    def self_test(self) -> int:
        """The board's checksum of its results for all colours; see `wire.checksum`."""
        if self._expected:
            wire.check_sweepable(self._expected)
        identity = self._without_camera()
        if not identity.self_test:
            raise LinkError("this bitstream has no self-test: build one with --design self-test")
        sweep = [(Request.SWEEP, b"")]
        size = wire.CHECKSUM_BYTES
        reply = self._exchange(identity, sweep, Reply.CHECKSUM, size, retries=_SWEEP_RETRIES)
        return int.from_bytes(reply[:size], "little")

    def process(self, rgb: np.ndarray, *, advance: Advance = _ignore) -> np.ndarray:
        """The board's mask (bool) or scores (uint8) for a height x width x 3 array of RGB bytes.

        `advance` is told of each further number of pixels that the board has taken.
        """
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise InputError(f"a frame is height x width x 3 of uint8, not {rgb.shape} {rgb.dtype}")
        identity = self._without_camera()
        if not identity.frames:
            raise LinkError("this bitstream is only a self-test: build one with --design link")
        height, width, _ = rgb.shape
        identity.check_size(width, height)
        input, size = identity.input, wire.PAYLOAD_BYTES
        pixels = to_bytes(to_words(encode(rgb, input, identity.standard), input), input)
        requests = chain(
            [(Request.FRAME, wire.frame_payload(width, height))],
            ((Request.PIXELS, pixels[at : at + size]) for at in range(0, len(pixels), size)),
        )
        told = 0

        def taken(packets: int) -> None:
            nonlocal told
            now = min(max(packets - 1, 0) * size, len(pixels)) // pixel_bytes(input)
            advance(now - told)
            told = now

        wanted = wire.result_bytes(identity.output, width * height)
        results = self._exchange(identity, requests, wire.RESULTS[identity.output], wanted, taken)
        if identity.record_slots:
            self.records = self._records(identity, results[wanted + -wanted % size :])
        return wire.decode_results(identity.output, results, width * height).reshape(height, width)

    def _without_camera(self) -> Identity:
        if self.identity.camera:
            raise LinkError(
                "this bitstream takes a camera's frames: use --watch, --snapshot or --tune"
            )
        return self.identity

    def _records(self, identity: Identity, received: bytearray) -> wire.Records:
        """The records that follow a frame's results, with those already received."""
        decoder = RecordDecoder(identity.size, identity.record_fields)
        while not (reports := decoder.feed(received)):
            received = self.ask(Reply.RECORDS, wanted=1)
        return wire.Records(reports[0].regions, reports[0].dropped_regions)

    def _greet(self) -> Identity:
        while True:
            self._port.write(wire.FLUSH + bytes(Packet(Request.HELLO)))
            while (packets := self._listen()) is not None:
                for packet in packets:
                    if packet.kind == Reply.IDENTITY:
                        try:
                            return Identity.parse(packet.payload)
                        except ValueError as error:
                            raise LinkError(f"the board has {error}: build it again") from None
            self._fail(NoAnswer("no board answers: check the port and the bitstream"), _RETRIES)

    def _exchange(
        self,
        identity: Identity,
        requests: Iterable[tuple[Request, bytes]],
        reply: Reply | None = None,
        wanted: int = 0,
        taken: Advance = _ignore,
        retries: int = _RETRIES,
        received: Advance = _ignore,
    ) -> bytearray:
        """Deliver `requests` and collect `wanted` bytes of `reply`, by go-back-N in each direction.

        `taken` is told how many requests the board has so far.
        """
        self._identity = None  # if this is interrupted, whatever comes next starts with a reset
        source = iter(requests)
        unacknowledged = list(islice(source, identity.window))
        first, sent, told = self._requests, 0, -1  # `sent` counts in `unacknowledged`
        results = bytearray()
        self._progress()
        while unacknowledged or len(results) < wanted:
            can_send = sent < len(unacknowledged)
            if can_send:
                kind, payload = unacknowledged[sent]
                self._send(kind, self._requests + sent, payload)
            elif told != self._replies:  # there is no request to carry the news
                self._send(Request.ACK)
            sent, told = sent + can_send, self._replies
            if can_send and not self._port.in_waiting:
                continue

            packets = self._listen(wait=not can_send)
            if packets is None:
                self._fail(LinkError("the board has stopped answering"), retries)
                self._port.write(wire.FLUSH)
                self._send(Request.RESEND)
                sent = 0
                continue
            before = self._requests
            for packet in packets:
                if self._accept(packet, before + len(unacknowledged)):
                    # Records may come before they are asked for.
                    if packet.kind != (reply if len(results) < wanted else Reply.RECORDS):
                        raise LinkError(f"the board sent {Reply(packet.kind).name} out of turn")
                    results += packet.payload
                    received(len(packet.payload))
            done = self._requests - before
            unacknowledged = [*unacknowledged[done:], *islice(source, done)]
            sent = max(sent - done, 0)
            taken(self._requests - first)
        self._identity = identity
        return results

    def _accept(self, packet: Packet, requests: int) -> bool:
        """Take note of a reply to at most `requests`, and say if it is the next numbered one."""
        if packet.kind == Reply.IDENTITY and self._requests:
            raise LinkError("the board has been reset")
        if packet.kind not in tuple(Reply):  # an echo of our own, say
            return False
        if (
            0
            < (taken := (packet.ack - self._requests) % wire.SEQUENCES)
            <= requests - self._requests
        ):
            self._requests += taken
            self._progress()
        if packet.kind & wire.NUMBERED and packet.sequence == self._replies % wire.SEQUENCES:
            self._replies += 1
            self._progress()
            return True
        return False

    def _send(self, kind: Request, sequence: int = 0, payload: bytes = b"") -> None:
        self._port.write(bytes(Packet(kind, sequence, self._replies, payload)))

    def _listen(self, *, wait: bool = True) -> list[Packet] | None:
        """The packets that have arrived, or None if it is time to try again."""
        missing = wire.PACKET_BYTES - len(self._received) if wait else 0
        data = self._port.read(max(self._port.in_waiting, missing))
        self._received += data
        self._chatter += len(data)
        packets = wire.take_packets(self._received)
        # A device that never stops talking must not hold off the time-out for ever.
        endless = self._chatter > wire.SEQUENCES * wire.PACKET_BYTES
        return None if endless or (len(data) < missing and not packets) else packets

    def _progress(self) -> None:
        self._failures = self._chatter = 0

    def _fail(self, error: LinkError, retries: int) -> None:
        self._failures += 1
        self._chatter = 0
        if self._failures >= retries:
            raise error
        self.recoveries += 1
