"""A privacy filter: pixelate all skin in live video, and show nothing until the mask is valid."""

from pathlib import Path

import numpy as np
from PIL import Image

import skingate

# Closing covers the eyes and the mouth. Dilating leaves a margin for motion and for errors.
stages = ["close:15", "dilate:15", "dilate:15", "pixelate:16"]
model = skingate.load_model("context", stages=stages, previous_frame=True)

photo = skingate.read_rgb(Path(__file__).parents[2] / "samples/hopper.jpg")
clip = [photo[:400, x : x + 400] for x in range(60, 90, 6)]  # the camera pans
found = list(skingate.detect_video(clip, model, order="rgb"))
print("Hidden, by frame:", *(f"{(f.picture != f.rgb).any(2).mean():.0%}" for f in found))

Path("out").mkdir(exist_ok=True)
Image.fromarray(np.hstack([clip[-1], found[0].picture, found[-1].picture])).save("out/privacy.jpg")
Path("out/privacy.v").write_text(skingate.export(model, timing="1280x720p60", name="privacy"))
