import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate.boards import wire
from skingate.boards.pixel_words import to_bytes, to_words
from skingate.boards.records import RecordDecoder, item_bytes
from skingate.boards.wire import Identity, Packet, take_packets

byte = st.integers(0, 255)
packets = st.builds(
    Packet, byte, byte, byte, st.binary(min_size=wire.PAYLOAD_BYTES, max_size=wire.PAYLOAD_BYTES)
)


def test_a_frame_request_is_the_one_in_the_docs():
    raw = bytes(Packet(wire.Request.FRAME, 0, 0, wire.frame_payload(640, 480)))
    assert raw == bytes.fromhex("a5810000" + "00" * 245 + "8002e001" + "6aa0" + "5a")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.binary(max_size=20), packets), max_size=4), st.integers(1, 600))
def test_packets_are_found_among_rubbish_however_the_bytes_arrive(parts, chunk):
    line = b"".join(rubbish + b"\xa5" + bytes(packet) for rubbish, packet in parts)
    received, found = bytearray(), []
    for at in range(0, len(line), chunk):
        received += line[at : at + chunk]
        found += take_packets(received)
    assert found == [packet for _, packet in parts]
    assert not received


def test_every_flipped_bit_and_lost_byte_is_noticed():
    good = Packet(wire.Reply.MASK, 1, 2, bytes(range(wire.PAYLOAD_BYTES)))
    raw = bytes(good)
    for at in range(len(raw)):
        for damage in (b"", *(bytes([raw[at] ^ 1 << bit]) for bit in range(8))):
            assert take_packets(bytearray(raw[:at] + damage + raw[at + 1 :] + raw)) == [good]


@pytest.mark.parametrize(
    ("input", "fields", "sent"),
    [
        ("rgb888", {"r": 1, "g": 2, "b": 3}, "010203"),
        ("rgb565", {"r": 31, "g": 1, "b": 2}, "f822"),
        ("ycbcr422", {"y": 1, "c": 2}, "0102"),
    ],
)
def test_pixels_are_sent_as_the_docs_say(input, fields, sent):
    planes = {name: np.full((1, 2), value, np.uint8) for name, value in fields.items()}
    assert to_bytes(to_words(planes, input), input).hex() == 2 * sent


@pytest.mark.parametrize(("side", "n", "length"), [(640, 10, 16), (1025, 11, 18), (65535, 16, 25)])
def test_records_are_read_as_the_docs_say(side, n, length):
    region = 1 | 5 << 4 | 6 << 4 + n | 7 << 4 + 2 * n | 8 << 4 + 3 * n
    region |= 9 << 4 + 4 * n | 10 << 5 + 6 * n | 11 << 5 + 9 * n
    status = 2 | 1 << 4 | 1 << 64 | 3 << 96
    raw = b"\0\0".join(each.to_bytes(length, "little") for each in (region, status))
    decoder = RecordDecoder((2, side), 7)
    assert decoder.feed(raw[:-1]) == [] and item_bytes((2, side)) == length
    (report,) = decoder.feed(raw[-1:])
    assert (report.frame, report.regions, report.dropped_regions) == (0, [(*range(5, 12),)], 2)


def test_an_oversized_payload_is_refused():
    with pytest.raises(ValueError, match="250 bytes"):
        bytes(Packet(wire.Request.PIXELS, payload=bytes(250)))


def test_a_long_name_is_cut_between_characters():
    identity = Identity("肌" * 100, "ab" * 32, "score", 2, 16)
    assert Identity.parse(bytes(identity)) == Identity("肌" * 21, "ab" * 32, "score", 2, 16)
