"""A pulse meter: the mean green of a tracked face swings with each heartbeat."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import skingate

FPS, SECONDS = 30, 10
model = skingate.load_model("ellipse", stages=["steady", "regions:1000:rgb", "track"])
photo = skingate.read_rgb(Path(__file__).parents[2] / "samples/hopper.jpg")[60:380:2, 100:420:2]


def clip():
    """The skin's green swings by 0.5 % at 1.2 Hz, which is far less than the noise."""
    skin, noise = skingate.detect(photo, "ellipse", order="rgb"), np.random.default_rng(0)
    for time in np.arange(FPS * SECONDS) / FPS:
        frame = photo + noise.normal(0, 3, photo.shape)
        frame[..., 1] *= 1 + skin * 0.005 / 2 * np.sin(2 * np.pi * 1.2 * time)
        yield frame.round().clip(0, 255).astype(np.uint8)


frames = [each.regions for each in skingate.detect_video(clip(), model, order="rgb")][FPS:]
face = frames[0][0].id  # the largest region, once `steady` has had a second to settle
green = np.array([each.mean_rgb[1] for regions in frames for each in regions if each.id == face])
swing = (green - green.mean()) * np.hanning(len(green))
rates, power = np.fft.rfftfreq(4096, 1 / FPS), abs(np.fft.rfft(swing, 4096))
hertz = rates[np.argmax(power * ((rates > 0.7) & (rates < 3)))]
print(f"Pulse: {hertz:.2f} Hz, or {60 * hertz:.0f} a minute")

plot = np.full((len(photo), 2 * len(green), 3), 255, np.uint8)
heights = np.interp(green, (green.min(), green.max()), (len(plot) - 10, 10))
cv2.polylines(plot, [np.c_[: plot.shape[1] : 2, heights].astype(np.int32)], False, (0, 140, 0))
Path("out").mkdir(exist_ok=True)
Image.fromarray(np.hstack([photo, plot])).save("out/pulse.jpg", quality=90)
core = skingate.export(model, timing="640x480p60", control="axi-lite", name="pulse")
Path("out/pulse.v").write_text(core)
