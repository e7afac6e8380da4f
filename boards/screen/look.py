"""What the screen looks like: the facts that its circuit and its numpy model share."""

from enum import IntEnum

import numpy as np

from ...golden.stages.overlay import BOX_COLOURS


class View(IntEnum):
    """In the order that the right button steps through."""

    OVERLAY = 0
    PICTURE = 1
    LIKELIHOOD = 2
    MASK = 3


THRESHOLD_STEP = 8

# A block RAM's word has 9 bits, so each channel gets 3. A dither hides their steps.
LEVELS = 7
DITHER = tuple(
    tuple(16 * rank + 8 for rank in row)
    for row in ((0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5))
)

# The threshold is written in the top left corner: three digits, in dots of 2x2 pixels.
_FONT = """
###  #  ### ### # # ### ### ### ### ###
# # ##    #   # # # #   #     # # # # #
# #  #  ### ### ### ### ###   # ### ###
# #  #  #     #   #   # # #   # # #   #
### ### ### ###   # ### ###   # ### ###
"""
_ROWS = ("", *_FONT.strip("\n").splitlines(), "")
GLYPHS = tuple(  # by digit, row and column, with a margin on three sides
    tuple(tuple(dot == "#" for dot in f" {row:39}"[4 * digit :][:4]) for row in _ROWS)
    for digit in range(10)
)
LABEL_SIZE = 13, len(_ROWS)  # in dots

_GAP = 0x202040
PATTERN = (  # 0xRRGGBB: colour bars, four skin tones, and greys
    (0xFFFFFF, 0xFFFF00, 0x00FFFF, 0x00FF00, 0xFF00FF, 0xFF0000, 0x0000FF, 0x000000),
    (0xF0C0A0, _GAP, 0xE0AC8A, _GAP, 0xB47C5A, _GAP, 0x805038, _GAP),
    tuple(0x010101 * (255 * step // 7) for step in range(8)),
)


def box_colours(is_tracked: bool) -> tuple[tuple[int, int, int], ...]:
    return BOX_COLOURS if is_tracked else BOX_COLOURS[:1]


def pattern_colours() -> np.ndarray:
    """The test pattern with one pixel for each patch."""
    return (np.array(PATTERN)[..., None] >> [16, 8, 0]).astype(np.uint8)


def pattern_cell(size: tuple[int, int]) -> tuple[int, int]:
    """The width and height of each of the test pattern's patches."""
    return -(-size[0] // len(PATTERN[0])), -(-size[1] // len(PATTERN))
