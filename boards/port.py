"""Finding a board behind a serial port."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from ..golden import Pipeline
from ..support.errors import InputError
from . import wire
from .board import BOARDS
from .host import Host, LinkError, NoAnswer

_BAUDS = sorted({board.baud for board in BOARDS.values()}, reverse=True)
_WRITE_SECONDS = 60

# How pyserial refuses a setting depends on the system. Its own SerialException is an OSError.
if sys.platform == "win32":
    _REFUSALS = (OSError, ValueError)
else:
    import termios

    _REFUSALS = (OSError, ValueError, termios.error)


@contextmanager
def connect(
    device: str, expected: Pipeline | None, baud: int | None = None, *, timeout: float = 0.1
) -> Iterator[Host]:
    """The host for the board on `device`, at `baud` or else at any listed board's rate."""
    if baud is not None and not 0 < baud < 2**31:
        raise InputError(f"{baud} is no baud rate")
    rates = [baud] if baud else _BAUDS
    try:
        # At a rate that any adapter takes, so that a refused one is not blamed on the port.
        port = serial.Serial(device, _BAUDS[-1], write_timeout=_WRITE_SECONDS, exclusive=True)
    except _REFUSALS as error:
        code = getattr(error, "errno", None)
        reason = os.strerror(code) if code else error
        raise LinkError(f"{device} cannot be opened as a serial port: {reason}") from None
    try:
        with port:
            yield _find(port, expected, rates, timeout)
    except serial.SerialException as error:  # unplugged, say
        raise LinkError(f"{device}: {error}") from None


def _find(port: serial.Serial, expected: Pipeline | None, rates: list[int], timeout: float) -> Host:
    refused = []
    for rate in rates:
        try:
            port.baudrate = rate
        except _REFUSALS:
            refused.append(rate)
            continue
        # A flush, a request and its reply must have time to pass, at ten bits a byte.
        host = Host(port, expected, timeout=timeout + 3 * wire.PACKET_BYTES * 10 / rate)
        with suppress(NoAnswer):
            host.identify()
            return host
    remedy = "give `build` and `run` a --baud that it takes"
    tried = [rate for rate in rates if rate not in refused]
    if not tried:
        raise LinkError(f"the adapter on {port.port} refuses {_listed(refused)}: {remedy}")
    silence = f"no board answers on {port.port} at {_listed(tried)}"
    if refused:
        raise NoAnswer(f"{silence}, and its adapter refuses {_listed(refused)}: {remedy}")
    raise NoAnswer(f"{silence}: check the port and the bitstream")


def _listed(rates: list[int]) -> str:
    return " or ".join(f"{rate:,}" for rate in rates) + " baud"
