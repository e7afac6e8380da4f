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
    if darkening or random.random() < 0.15:
        # The edge is blurred, to hide the label.
        skin = cv2.blur(cv2.extractChannel(pixels, 3), (5, 5)) * np.float32(1 / 255)
        changed = _darkened(rgb, random) if darkening else _recoloured(rgb, random)
        share = skin * np.float32(darkening) if darkening else 1 - skin
        rgb = cv2.blendLinear(changed, rgb, share, 1 - share)
    return _recorded(_lit(rgb, random), random)


def _darkened(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """Highlights darken least, as on real skin."""
    gains = random.uniform(0.25, 0.4) + random.uniform(0, 0.45) * _LEVELS**2
    gain = cv2.LUT(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _bytes(gains))
    saturated = cv2.transform(rgb, _saturation(log_uniform(random, 0.8, 1.7)))
    return cv2.multiply(saturated, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def _recoloured(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """For all but the skin: clothes and walls come in more colours than any set has."""
    turned = np.roll(np.eye(3), random.integers(3), 0)[:, :: random.choice([1, -1])]
    share = random.uniform(0, 1)
    mix = share * turned + (1 - share) * np.eye(3)
    gains = np.exp(random.normal(0, 0.15, (3, 1)))
    return cv2.transform(rgb, gains * _saturation(log_uniform(random, 0.7, 2.2)) @ mix)


def _lit(rgb: np.ndarray, random: Generator) -> np.ndarray:
    strength = random.uniform(0.5, 1.4) if random.random() < 0.65 else 0.25
    saturation, gamma = np.exp(random.normal(0, (0.22, 0.18)) * strength)
    cast = random.normal(0, 0.06) * np.array([1, 0, -1]) + random.normal(0, 0.035, 3)
    is_dim, is_hazy = random.random(2) < (0.35, 0.2)
    exposure = log_uniform(random, *((0.25, 0.9) if is_dim else (0.85, 1.15)))
    haze = is_hazy * random.uniform(-0.03, 0.1)
    curves = (_LEVELS[:, None] ** gamma * np.exp(cast * strength) + haze) * exposure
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
