"""The OV7670's registers, by the data sheet's names, and the values that the design gives them.

The tuning values are OmniVision's, as Linux's ov7670.c has them, with the full output range that
Adafruit's and Espressif's drivers use. This set has not been tried on a sensor.
"""

from .options import CameraOptions

ADDRESS = 0x21
IDENTITY = {0x0A: 0x76, 0x0B: 0x73}  # PID, VER

_VREF, _COM3, _CLKRC, _COM7, _COM8, _COM9, _COM10 = 0x03, 0x0C, 0x11, 0x12, 0x13, 0x14, 0x15
_HSTART, _HSTOP, _VSTRT, _VSTOP, _HREF = 0x17, 0x18, 0x19, 0x1A, 0x32
_TSLB, _COM11, _COM13, _COM14, _COM15, _COM16 = 0x3A, 0x3B, 0x3D, 0x3E, 0x40, 0x41
_AWBC1, _MTX1, _MTXS, _AWBCTR3, _RGB444 = 0x43, 0x4F, 0x58, 0x6C, 0x8C
_AEW, _ADC, _SLOP, _HAECC1, _HAECC3, _ABLC1 = 0x24, 0x37, 0x7A, 0x9F, 0xA6, 0xB1

RESET = (_COM7, 0x80)
# Automatic gain, exposure and white balance, and the band filter. A reset leaves 0x8F here, so
# reading it back shows whether the camera has lost its settings.
AUTOMATIC = (_COM8, 0xE7)

_UNDIVIDED = (_CLKRC, 0x80)
_LINE, _LEFT, _TOP = 784, 158, 10
_GAMMA = bytes.fromhex("20 10 1E 35 5A 69 76 80 88 8F 96 A3 AF C4 D7 E8")  # a slope, and 15 points
_FORMATS = {  # COM7, COM15 with the full range of values, and the colour matrix
    "rgb565": (0x04, 0xD0, (0xB3, 0xB3, 0x00, 0x3D, 0xA7, 0xE4)),
    "yuv422": (0x00, 0xC0, (0x80, 0x80, 0x00, 0x22, 0x5E, 0x80)),
}


def settings(options: CameraOptions) -> list[tuple[int, int]]:
    """Each register and its value, in the order in which they are written after a reset."""
    com7, com15, matrix = _FORMATS[options.format]
    return [
        _UNDIVIDED,
        (_TSLB, 0x04),  # Y before chroma, and no automatic window
        (_COM7, com7),
        (_RGB444, 0x00),
        (_COM15, com15),
        (_COM3, 0x00),  # no scaling
        (_COM14, 0x00),
        (_COM10, 0x00),  # VSYNC and HREF active high, and PCLK running freely
        *_window(*options.size),
        *enumerate(matrix, _MTX1),
        (_MTXS, 0x9E),
        (_COM13, 0xC0),  # gamma, automatic saturation, and Cb before Cr
        *enumerate(_GAMMA, _SLOP),
        *enumerate((0x1D, 0x71, 0x2A), _ADC),
        (0xB0, 0x84),  # reserved, but the colours are wrong without it
        *enumerate((0x0C, 0x0E, 0x82), _ABLC1),  # black-level calibration
        *enumerate((0x95, 0x33, 0xE3), _AEW),  # the exposure's stable and fast windows
        *enumerate((0x78, 0x68, 0x03), _HAECC1),  # exposure by histogram, as goes with those
        *enumerate((0xD8, 0xD8, 0xF0, 0x90, 0x94), _HAECC3),
        (_COM9, 0x38),  # gain up to 16
        (_COM11, 0x12),  # detect 50 or 60 Hz lighting
        *enumerate((0x0A, 0xF0, 0x34, 0x58, 0x28, 0x3A), _AWBC1),
        *enumerate((0x0A, 0x55, 0x11, 0x9F), _AWBCTR3),
        (_COM16, 0x08),  # apply the white balance's gains
        AUTOMATIC,
        _UNDIVIDED,  # Linux finds RGB565 poor unless this is written last
    ]


def _window(width: int, height: int) -> list[tuple[int, int]]:
    right, bottom = (_LEFT + width) % _LINE, _TOP + height
    return [
        (_HSTART, _LEFT >> 3),
        (_HSTOP, right >> 3),
        (_HREF, 0x80 | right % 8 << 3 | _LEFT % 8),
        (_VSTRT, _TOP >> 2),
        (_VSTOP, bottom >> 2),
        (_VREF, bottom % 4 << 2 | _TOP % 4),
    ]
