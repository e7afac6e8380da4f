"""Serial adapters that cannot do every baud rate."""

import os
import termios

import pytest
import serial

from skingate.boards.host import Host, LinkError, NoAnswer
from skingate.boards.port import connect

REFUSALS = {
    "windows": serial.SerialException("Cannot configure port, something went wrong"),
    "macos": OSError(22, "Invalid argument"),
    "glibc": termios.error(22, "Invalid argument"),
    "linux": ValueError("Failed to set custom baud rate"),
}


@pytest.fixture(params=REFUSALS.values(), ids=REFUSALS)
def device(request, monkeypatch):
    """A pseudo-terminal that pyserial cannot set above 115,200 baud."""
    configure = serial.Serial._reconfigure_port

    def limited(port, **options):
        if port.baudrate > 115_200:
            raise request.param
        configure(port, **options)

    monkeypatch.setattr(serial.Serial, "_reconfigure_port", limited)
    near, far = os.openpty()
    with open(near, "rb"), open(far, "rb"):
        yield os.ttyname(far)


def test_the_slower_rate_is_tried_next(device, monkeypatch):
    rates = []
    monkeypatch.setattr(Host, "identify", lambda host: rates.append(host._port.baudrate))
    with connect(device, None):
        assert rates == [115_200]


def test_a_refused_baud_option_is_named(device):
    message = r"the adapter on .* refuses 1,000,000 baud.*--baud"
    with pytest.raises(LinkError, match=message), connect(device, None, 1_000_000):
        pass


def test_silence_tells_of_the_rate_that_could_not_be_tried(device, monkeypatch):
    monkeypatch.setattr("skingate.boards.host._RETRIES", 1)
    message = "at 115,200 baud, and its adapter refuses 3,000,000 baud"
    with pytest.raises(NoAnswer, match=message), connect(device, None):
        pass
