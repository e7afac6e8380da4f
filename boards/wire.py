"""The link's wire format, for the gateware and the host alike. docs/link.md explains it."""

import binascii
import struct
import zlib
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..golden import Pipeline
from ..golden.stages.regions import Bbox
from ..golden.tuning import Tuning
from ..support.errors import InputError

VERSION = 2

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
RECORD_BYTES = {"x0": 2, "y0": 2, "x1": 2, "y1": 2, "area": 4, "sum_x": 6, "sum_y": 6}


class Request(IntEnum):
    HELLO = 0x01  # reset the link and the core
    ACK = 0x02
    RESEND = 0x03  # send the replies from `ack` on again
    FRAME = NUMBERED | 0x01
    PIXELS = NUMBERED | 0x02
    SWEEP = NUMBERED | 0x03  # run the self-test
    WRITE = NUMBERED | 0x04  # set one register of a tunable core
    ENTRIES = NUMBERED | 0x05  # the next cells of its table
    WATCH = NUMBERED | 0x06  # report the camera's frames from now on
    SNAPSHOT = NUMBERED | 0x07  # send a crop of the camera's next frame


class Reply(IntEnum):
    IDENTITY = 0x41  # the first packet after each reset
    ACK = 0x42
    MASK = NUMBERED | 0x41
    SCORE = NUMBERED | 0x42
    CHECKSUM = NUMBERED | 0x43
    RECORDS = NUMBERED | 0x44
    STORED = NUMBERED | 0x45  # what WATCH or SNAPSHOT asked for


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
    words = (WRITE.pack(*word).rjust(PAYLOAD_BYTES, b"\0") for word in tuning.words().items())
    entries = tuning.table.entries if tuning.table else b""
    pieces = (entries[at : at + PAYLOAD_BYTES] for at in range(0, len(entries), PAYLOAD_BYTES))
    requests = [(Request.WRITE, each) for each in words]
    return tuning.fingerprint, requests + [(Request.ENTRIES, each) for each in pieces]


def check_sweepable(pipeline: Pipeline) -> None:
    if not pipeline.is_per_pixel:
        raise InputError(
            "the self-test is for models without stages or a network: send pictures instead"
        )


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


def record_slots(pipeline: Pipeline) -> int:
    """How many of a frame's regions a board reports."""
    return 1 if Bbox() in pipeline.stages else 255


def record_bytes(fields: int) -> int:
    return sum(list(RECORD_BYTES.values())[:fields])


def decode_record(record: bytes | bytearray) -> tuple[int, ...]:
    ends = [end for end in accumulate(RECORD_BYTES.values(), initial=0) if end <= len(record)]
    return tuple(int.from_bytes(record[start:end], "little") for start, end in pairwise(ends))


_TEXT_BYTES = 64
_IDENTITY = struct.Struct(f"<BBBBHH{_TEXT_BYTES}s{_TEXT_BYTES}s???BBB")


@dataclass(frozen=True)
class Identity:
    """What a board says about itself. The slots are its buffers' sizes, in packets.

    Three flags say if it takes frames, has the self-test, and has registers. It reports up to
    `record_slots` regions a frame, each by the first `record_fields` of `RECORD_BYTES`. `camera` is
    the pixel format of a board that takes its frames from one.
    """

    model: str
    fingerprint: str
    output: str
    request_slots: int
    reply_slots: int
    max_width: int = MAX_SIDE
    max_height: int = MAX_SIDE
    frames: bool = True
    self_test: bool = True
    tunable: bool = False
    record_fields: int = 0
    record_slots: int = 0
    camera: str | None = None

    @property
    def window(self) -> int:
        """How many requests may be unacknowledged.

        Requests leave their buffer far faster than the line brings them, so the limit is the
        replies that they cause, less one being filled and one being sent.
        """
        return min((self.reply_slots - 2) * 24 // BITS_PER_PIXEL[self.output], SEQUENCES // 2)

    def check_size(self, width: int, height: int) -> None:
        if self.frames and (width > self.max_width or height > self.max_height):
            raise InputError(
                f"the board takes frames up to {self.max_width}x{self.max_height}, "
                f"not {width}x{height}"
            )

    def __bytes__(self) -> bytes:
        buffers = self.request_slots, self.reply_slots, self.max_width, self.max_height
        texts = (text.encode(errors="replace") for text in (self.fingerprint, self.model))
        features = self.frames, self.self_test, self.tunable, self.record_fields, self.record_slots
        camera = CAMERA_FORMATS.index(self.camera)
        return _IDENTITY.pack(VERSION, RESULTS[self.output], *buffers, *texts, *features, camera)

    @classmethod
    def parse(cls, payload: bytes) -> "Identity":
        version, kind, *fields, camera = _IDENTITY.unpack_from(payload)
        buffers, (fingerprint, model), features = fields[:4], fields[4:6], fields[6:]
        outputs = {reply: output for output, reply in RESULTS.items()}
        if version != VERSION or kind not in outputs:
            raise ValueError(f"link version {version}, with results of kind {kind:#x}")
        if camera >= len(CAMERA_FORMATS):
            raise ValueError(f"a camera of the unknown format {camera}")
        model, fingerprint = (t.rstrip(b"\0").decode(errors="ignore") for t in (model, fingerprint))
        found = cls(model, fingerprint, outputs[kind], *buffers, *features)
        has_records = found.record_fields in (4, len(RECORD_BYTES))
        if found.window < 1 or 0 in buffers or (found.record_slots and not has_records):
            raise ValueError("buffers or records of an impossible size")
        return replace(found, camera=CAMERA_FORMATS[camera])
