"""Data augmentation: varies a crop's skin tone, colours, lighting and camera artefacts."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from .photo import log_uniform

_LUMA = np.array([0.299, 0.587, 0.114])
_LEVELS = np.arange(256) / 255
_NOISE_SIDE, _NOISE_UNIT = 1024, 24
_RGB565 = np.arange(256, dtype=np.uint8)[None, :, None] & np.array([0xF8, 0xFC, 0xF8], np.uint8)


def augment(pixels: np.ndarray, random: Generator, darkening: float) -> np.ndarray:
    """The R, G and B of a `Photo`'s pixels, varied. Its skin gets `darkening`, from 0 to 1."""
    rgb = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    if darkening or random.random() < 0.22:
        # The edge is blurred, to hide the label.
        skin = cv2.blur(cv2.extractChannel(pixels, 3), (5, 5)) * np.float32(1 / 255)
        change = _darkened if darkening else _recoloured if random.random() < 0.35 else _dyed
        share = skin * np.float32(darkening) if darkening else (1 - skin) * _patches(skin, random)
        rgb = cv2.blendLinear(change(rgb, random), rgb, share, 1 - share)
    # Most users' light is ordinary, and a small network has little room for the rest.
    return _recorded(_lit(rgb, random), random) if random.random() < 0.65 else rgb


def _patches(like: np.ndarray, random: Generator) -> np.ndarray:
    """Were all but the skin changed, the odd colour out would give it away."""
    coarse = random.normal(2, 6, (4, 4)).astype(np.float32)
    return cv2.resize(coarse, like.shape[::-1]).clip(0, 1)


def _darkened(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """Highlights darken least, as on real skin."""
    gains = random.uniform(0.25, 0.4) + random.uniform(0, 0.45) * _LEVELS**2
    gain = cv2.LUT(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _bytes(gains))
    saturated = cv2.transform(rgb, _saturation(log_uniform(random, 0.8, 1.5)))
    return cv2.multiply(saturated, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def _recoloured(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """For all but the skin: clothes and walls come in more colours than any set has."""
    turned = np.roll(np.eye(3), random.integers(3), 0)[:, :: random.choice([1, -1])]
    share = random.uniform(0, 1)
    mix = share * turned + (1 - share) * np.eye(3)
    gains = np.exp(random.normal(0, 0.15, (3, 1)))
    return cv2.transform(rgb, gains * _saturation(log_uniform(random, 0.7, 2.2)) @ mix)


def _dyed(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """Things turn red, orange or yellow. Few photos show such cloth beside skin."""
    hues = random.normal(15, 13) + random.uniform(0, 6) * np.sin(2 * np.pi * _LEVELS)
    least = random.uniform(0.3, 0.85) * (random.random() < 0.6)
    saturations = _bytes(least + _LEVELS * (0.3 if least else log_uniform(random, 1.2, 5)))
    values = _bytes(_LEVELS ** random.uniform(0.3, 1))
    curves = np.dstack([hues.astype(int).astype(np.uint8), saturations, values])
    dyed = cv2.LUT(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), curves)
    return cv2.cvtColor(dyed, cv2.COLOR_HSV2RGB_FULL)


def _lit(rgb: np.ndarray, random: Generator) -> np.ndarray:
    strength = random.uniform(0.5, 1.4) if random.random() < 0.65 else 0.25
    saturation, gamma = np.exp(random.normal(0, (0.22, 0.18)) * strength)
    cast = random.normal(0, 0.06) * np.array([1, 0, -1]) + random.normal(0, 0.035, 3)
    is_dim, is_hazy, is_tinted = random.random(3) < (0.35, 0.2, 0.18)
    cast = cast * strength + is_tinted * random.normal((-0.03, 0.03, -0.03), 0.11)
    exposure = log_uniform(random, *((0.25, 0.9) if is_dim else (0.85, 1.15)))
    haze = is_hazy * random.uniform(-0.03, 0.1)
    curves = (_LEVELS[:, None] ** gamma * np.exp(cast) + haze) * exposure
    rgb = cv2.LUT(cv2.transform(rgb, _saturation(saturation)), _bytes(curves)[None])
    shade = _bytes(np.exp(random.normal(0, 0.12, (3, 3)) * strength) * 128 / 255)
    shade = cv2.cvtColor(cv2.resize(shade, rgb.shape[1::-1]), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(rgb, shade, scale=1 / 128)


def _recorded(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """Noise comes before the lens's blur or the camera's sharpening, so that its grain varies."""
    height, width, _ = rgb.shape
    if random.random() < 0.45 and max(height, width) < _NOISE_SIDE:
        top, left = random.integers(_NOISE_SIDE - np.array([height, width]))
        grain = _noise(int(random.integers(3)))[top : top + height, left : left + width]
        gain = log_uniform(random, 0.5, 6) / _NOISE_UNIT
        rgb = cv2.addWeighted(rgb, 1, grain, gain, -128 * gain)
    if random.random() < 0.5:
        blur = random.uniform(-1, 1)
        rgb = cv2.addWeighted(rgb, 1 - blur, cv2.blur(rgb, (3, 3)), blur, 0)
    return cv2.LUT(rgb, _RGB565) if random.random() < 0.15 else rgb


@cache
def _noise(colour: int) -> np.ndarray:
    """Drawing it for each crop would take longer than all the rest."""
    planes = np.random.default_rng(colour).standard_normal((_NOISE_SIDE, _NOISE_SIDE, 4), "f")
    return _bytes((128 + _NOISE_UNIT * (planes[..., 3:] + colour / 2 * planes[..., :3])) / 255)


def _saturation(factor: float) -> np.ndarray:
    return factor * np.eye(3) + (1 - factor) * _LUMA


def _bytes(shares: np.ndarray) -> np.ndarray:
    return (shares * 255 + 0.5).clip(0, 255).astype(np.uint8)
