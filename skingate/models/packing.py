"""A table's entries and a layer's weights as text: deflated, and in base64."""

import base64
import zlib

from ..support.errors import InputError


def packed(data: bytes) -> str:
    return base64.encodebytes(zlib.compress(data, 9)).decode()


def unpacked(text: str, key: str, most: int) -> bytes:
    """What `packed` wrote. No more than `most` bytes are ever inflated."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text), most + 1)
    except ValueError, zlib.error:
        data = b""
    if len(data) > most:
        raise InputError(f"{key!r} may hold {most:,} bytes")
    if not inflater.eof:  # reaching the end also checks zlib's checksum
        raise InputError(f"{key!r} is damaged or cut off")
    return data
