"""The input pixel formats, and the colour channels that are derived from them."""

import numpy as np

from ..support.errors import InputError
from .colour import SPACES, from_ycbcr, hsv, ycbcr

INPUTS = {
    "rgb888": {"r": 8, "g": 8, "b": 8},
    "rgb565": {"r": 5, "g": 6, "b": 5},
    "ycbcr422": {"y": 8, "c": 8},
}


def check_width(input: str, width: int) -> None:
    if input == "ycbcr422" and width % 2:
        raise InputError(f"YCbCr 4:2:2 has pixels in pairs, and a width of {width} is odd")


def encode(rgb: np.ndarray, input: str, standard: str) -> dict[str, np.ndarray]:
    """A picture's fields in an input format. In 4:2:2, `c` is a pair's mean Cb, then its Cr."""
    if input != "ycbcr422":
        cuts = enumerate(INPUTS[input].items())
        return {name: rgb[..., at] >> 8 - n if n < 8 else rgb[..., at] for at, (name, n) in cuts}
    check_width(input, rgb.shape[-2])
    y, *chroma = ycbcr(rgb, standard)
    means = [(each[..., ::2].astype(np.uint16) + each[..., 1::2] + 1) >> 1 for each in chroma]
    return {"y": y, "c": np.stack(means, axis=-1).reshape(y.shape).astype(np.uint8)}


class Pixels(dict[str, np.ndarray]):
    """Channels by name, each computed when it is first asked for."""

    def __init__(self, known: dict[str, np.ndarray], standard: str) -> None:
        super().__init__(known)
        self.standard = standard
        self.shape = next(iter(known.values())).shape

    @classmethod
    def decode(cls, fields: dict[str, np.ndarray], input: str, standard: str) -> Pixels:
        """RGB565 is widened with zeros, as OpenCV does. In 4:2:2 a pair shares its chroma."""
        if input == "ycbcr422":
            cb, cr = (fields["c"][..., at::2].repeat(2, axis=-1) for at in (0, 1))
            return cls({"y": fields["y"], "cb": cb, "cr": cr}, standard)
        cuts = INPUTS[input].items()
        return cls({k: fields[k] << 8 - n if n < 8 else fields[k] for k, n in cuts}, standard)

    def __missing__(self, channel: str) -> np.ndarray:
        space = next(space for space, names in SPACES.items() if channel in names)
        if space == "rgb":
            values = from_ycbcr((self["y"], self["cb"], self["cr"]), self.standard)
        else:
            rgb = self["r"], self["g"], self["b"]
            values = hsv(rgb) if space == "hsv" else ycbcr(rgb, self.standard)
        self.update(zip(SPACES[space], values, strict=True))
        return self[channel]
