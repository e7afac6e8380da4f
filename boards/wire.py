"""The link's wire format, for the gateware and the host alike. The UART is 8N1.

A packet is START, a kind, a sequence number, an ack, a payload filled up with zeros, a CRC of all
but START (polynomial 0x1021, from 0xFFFF, high byte first), and END. Numbers in a payload have
their low byte first. A first request for 640x480 is A5 81 00 00, 245 zeros, 80 02 E0 01 6A A0 5A.

The board takes a request only if it is sound, is the next in sequence, and finds a free slot. It
keeps each numbered reply until the host acknowledges it, and stalls the core when those fill its
buffer. The host leaves at most `Identity.window` requests unacknowledged. When the line falls
silent, it sends FLUSH, RESEND and those requests, so that the core sees each pixel once.

Pixels and results run on across lines and packets, and each frame starts a new packet. With a
finder, a frame's results are followed by its records, as records.py defines them, and the host
sends the next FRAME only once it has them. HELLO makes stages forget earlier frames, and returns a
tunable core to the model that it was built with.

A camera board takes no FRAME, and HELLO leaves its pipeline alone, so a host can join at any time.
It serves the first WATCH or SNAPSHOT after a HELLO; watch/layout.py defines the crop.
"""

import binascii
import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, cast

import numpy as np

from ..golden import STANDARDS, Pipeline, all_colours
from ..golden.pixels import INPUTS, Pixels, check_width
from ..golden.stages.region import BOX, REGION_TYPES
from ..golden.tuning import CONTROL, Tuning
from ..support.errors import InputError
from .pixel_words import pixel_bytes

VERSION = 3

# Every packet has one size, so the board needs no length counter and keeps each in a fixed slot.
PACKET_BYTES = 256
HEADER = ("start", "kind", "sequence", "ack")
TRAILER = ("crc_high", "crc_low", "end")
PAYLOAD_BYTES = PACKET_BYTES - len(HEADER) - len(TRAILER)
OFFSETS = {name: at for at, name in enumerate(HEADER)} | {
    name: at for at, name in enumerate(TRAILER, PACKET_BYTES - len(TRAILER))
}
START = 0xA5
END = 0x5A
SEQUENCES = 256

# Ends any packet that a receiver is stuck in. It also realigns a UART: the only low bit of each
# byte is its start bit.
FLUSH = b"\xff" * PACKET_BYTES

# Kinds with this bit are numbered, and are delivered once and in order. The rest act at once.
NUMBERED = 0x80

SIDE_BITS = 16
MAX_SIDE = 2**SIDE_BITS - 1
BITS_PER_PIXEL = {"mask": 1, "score": 8}
FIELDS = {"mask": "skin", "score": "score"}  # the core's name for each kind of result
CHECKSUM_BYTES = 4
WRITE = struct.Struct("<HI")  # a register's word index, and its value
CAMERA_FORMATS = (None, "rgb565", "yuv422")
_FORMATS = CAMERA_FORMATS, tuple(INPUTS), STANDARDS  # the identity's last bytes index these


class Request(IntEnum):
    HELLO = 0x01  # reset the link and the core
    ACK = 0x02
    RESEND = 0x03  # send the replies from `ack` on again
    FRAME = NUMBERED | 0x01
    PIXELS = NUMBERED | 0x02  # as pixel_words.py packs them
    SWEEP = NUMBERED | 0x03  # between frames, run the self-test: pixel n has the colour n
    WRITE = NUMBERED | 0x04  # set one register of a tunable core
    ENTRIES = NUMBERED | 0x05  # the next cells of its table
    WATCH = NUMBERED | 0x06  # report the camera's frames from now on
    SNAPSHOT = NUMBERED | 0x07  # send a crop of the next frame; its corner is placed like a size


class Reply(IntEnum):
    IDENTITY = 0x41  # the first packet after each reset
    ACK = 0x42
    MASK = NUMBERED | 0x41
    SCORE = NUMBERED | 0x42
    CHECKSUM = NUMBERED | 0x43
    RECORDS = NUMBERED | 0x44  # after a frame's results, or after WATCH
    STORED = NUMBERED | 0x45  # the crop that SNAPSHOT asked for


RESULTS = {"mask": Reply.MASK, "score": Reply.SCORE}


@dataclass(frozen=True)
class Packet:
    """`ack` is the number of the next packet that the sender expects from the other end."""

    kind: int
    sequence: int = 0
    ack: int = 0
    payload: bytes = b""

    def __bytes__(self) -> bytes:
        if len(self.payload) > PAYLOAD_BYTES:
            raise ValueError(f"a payload of {len(self.payload)} bytes does not fit in a packet")
        header = bytes([self.kind, self.sequence % SEQUENCES, self.ack % SEQUENCES])
        body = header + self.payload.ljust(PAYLOAD_BYTES, b"\0")
        return bytes([START, *body, *_crc(body).to_bytes(2, "big"), END])


def _crc(data: bytes | bytearray) -> int:
    return binascii.crc_hqx(data, 0xFFFF)


def take_packets(received: bytearray) -> list[Packet]:
    """Remove the sound packets and the rubbish from `received`, leaving an unfinished packet."""
    packets: list[Packet] = []
    while True:
        start = received.find(START)
        del received[: start if start >= 0 else len(received)]
        if len(received) < PACKET_BYTES:
            return packets
        raw = received[:PACKET_BYTES]
        if raw[-1] == END and _crc(raw[1:-1]) == 0:
            _, kind, sequence, ack = raw[: len(HEADER)]
            packets.append(Packet(kind, sequence, ack, bytes(raw[len(HEADER) : -len(TRAILER)])))
            del received[:PACKET_BYTES]
        else:
            del received[0]


def frame_payload(width: int, height: int) -> bytes:
    """The size comes last, so the board shifts the whole payload through one register."""
    return struct.pack("<HH", width, height).rjust(PAYLOAD_BYTES, b"\0")


def circuit_for(pipeline: Pipeline, tunable: bool) -> tuple[str, list[tuple[Request, bytes]]]:
    """The fingerprint of a circuit that can run `pipeline`, and the requests that set it up."""
    if not tunable:
        return pipeline.fingerprint, []
    tuning = Tuning.of(pipeline)
    entries = tuning.table.entries if tuning.table else b""
    pieces = (entries[at : at + PAYLOAD_BYTES] for at in range(0, len(entries), PAYLOAD_BYTES))
    return tuning.fingerprint, [
        _write(CONTROL, 1),  # a camera's frames go on, and none may see half of the change
        *(_write(*word) for word in tuning.words().items()),
        *((Request.ENTRIES, each) for each in pieces),
        _write(CONTROL, 0),
    ]


def _write(word: int, value: int) -> tuple[Request, bytes]:
    return Request.WRITE, WRITE.pack(word, value).rjust(PAYLOAD_BYTES, b"\0")


def check_sweepable(pipeline: Pipeline) -> None:
    if not pipeline.is_per_pixel:
        raise InputError(
            "the self-test is for models without stages or a network: send pictures instead"
        )


def sweep_results(pipeline: Pipeline, output: str) -> np.ndarray:
    """What the self-test should find. In 4:2:2, a colour's three bytes are Cr, Cb and Y."""
    colours, engine = all_colours(), cast(Any, pipeline.engine)
    if pipeline.input != "ycbcr422":
        return pipeline.mask(colours) if output == "mask" else pipeline.score(colours)
    lines = (dict(zip(("cr", "cb", "y"), line.T, strict=True)) for line in colours)
    scores = np.array([engine.score(Pixels(line, engine.standard)) for line in lines], np.uint8)
    return scores >= pipeline.threshold if output == "mask" else scores


def checksum(output: str, results: np.ndarray) -> int:
    """The self-test's checksum: zlib's CRC-32 of the results, packed as the link packs them."""
    packed = np.packbits(results, bitorder="little") if output == "mask" else results
    return zlib.crc32(packed.tobytes())


def result_bytes(output: str, pixels: int) -> int:
    return -(-pixels * BITS_PER_PIXEL[output] // 8)


def decode_results(output: str, results: bytes | bytearray, pixels: int) -> np.ndarray:
    """Scores as they are, or a mask from its bits, the first pixel lowest."""
    values = np.frombuffer(results, np.uint8)
    if output == "mask":
        values = np.unpackbits(values, bitorder="little").view(bool)
    return values[:pixels].copy()


class Records(NamedTuple):
    """A frame's regions, each as its fields in order, and how many more found no room."""

    kept: list[tuple[int, ...]]
    dropped: int


_TEXT_BYTES = 64
_IDENTITY = struct.Struct(f"<BBBBHH{_TEXT_BYTES}s{_TEXT_BYTES}s???BBBBB")


@dataclass(frozen=True)
class Identity:
    """What a board says about itself. The slots are its buffers' sizes, in packets.

    Three flags say if it takes frames, has the self-test, and has registers. It reports up to
    `record_slots` regions a frame, each with `record_fields` fields. `camera` is
    the pixel format of a board that takes its frames from one. `input` and `standard` are its
    pipeline's.
    """

    model: str
    fingerprint: str
    output: str = "mask"
    request_slots: int = 2
    reply_slots: int = 4
    max_width: int = MAX_SIDE
    max_height: int = MAX_SIDE
    frames: bool = True
    self_test: bool = True
    tunable: bool = False
    record_fields: int = 0
    record_slots: int = 0
    camera: str | None = None
    input: str = "rgb888"
    standard: str = "opencv"

    @classmethod
    def of(
        cls, pipeline: Pipeline, tunable: bool, size: tuple[int, int], **features: Any
    ) -> Identity:
        """That of a design which runs `pipeline` on frames up to `size`."""
        return cls(
            pipeline.name,
            circuit_for(pipeline, tunable)[0],
            max_width=size[0],
            max_height=size[1],
            tunable=tunable,
            input=pipeline.input,
            standard=pipeline.engine.standard,
            **features,
        )

    @property
    def size(self) -> tuple[int, int]:
        return self.max_width, self.max_height

    @property
    def window(self) -> int:
        """How many requests may be unacknowledged.

        Requests leave their buffer far faster than the line brings them, so the limit is the
        replies that they cause, less one being filled and one being sent.
        """
        requests_per_reply = 8 * pixel_bytes(self.input) // BITS_PER_PIXEL[self.output]
        return min((self.reply_slots - 2) * requests_per_reply, SEQUENCES // 2)

    def check_size(self, width: int, height: int) -> None:
        check_width(self.input, width)
        if self.frames and (width > self.max_width or height > self.max_height):
            raise InputError(
                f"the board takes frames up to {self.max_width}x{self.max_height}, "
                f"not {width}x{height}"
            )

    def __bytes__(self) -> bytes:
        buffers = self.request_slots, self.reply_slots, self.max_width, self.max_height
        texts = (text.encode(errors="replace") for text in (self.fingerprint, self.model))
        features = self.frames, self.self_test, self.tunable, self.record_fields, self.record_slots
        formats = map(tuple.index, _FORMATS, (self.camera, self.input, self.standard), strict=True)
        return _IDENTITY.pack(VERSION, RESULTS[self.output], *buffers, *texts, *features, *formats)

    @classmethod
    def parse(cls, payload: bytes) -> Identity:
        version, kind, *fields = _IDENTITY.unpack_from(payload)
        buffers, (fingerprint, model), features = fields[:4], fields[4:6], fields[6:-3]
        outputs = {reply: output for output, reply in RESULTS.items()}
        if version != VERSION or kind not in outputs:
            raise ValueError(f"link version {version}, with results of kind {kind:#x}")
        try:
            formats = [names[at] for names, at in zip(_FORMATS, fields[-3:], strict=True)]
        except IndexError:
            raise ValueError("pixels of an unknown format") from None
        model, fingerprint = (t.rstrip(b"\0").decode(errors="ignore") for t in (model, fingerprint))
        found = cls(model, fingerprint, outputs[kind], *buffers, *features, *formats)
        has_records = found.record_fields in (len(BOX), *REGION_TYPES)
        if found.window < 1 or 0 in buffers or (found.record_slots and not has_records):
            raise ValueError("buffers or records of an impossible size")
        return found
