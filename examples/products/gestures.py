"""A gesture front end: follow each patch of skin, and report those that sweep across."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import skingate

model = skingate.load_model("ellipse", stages=["steady", "regions:2000", "track", "overlay"])


def clip():
    """A drawn hand passes below a face, and is lost for three frames on the way."""
    photo = skingate.read_rgb(Path(__file__).parents[2] / "samples/hopper.jpg")[80:, 120:]
    noise = np.random.default_rng(0)
    for at in range(24):
        frame, x = photo.copy(), 45 + 13 * at
        if at not in (8, 9, 10):
            cv2.circle(frame, (x, 485), 26, (205, 150, 120), cv2.FILLED)
            for finger in (-30, -12, 6, 24):
                cv2.line(frame, (x + finger // 2, 480), (x + finger, 440), (205, 150, 120), 11)
        yield (frame + noise.normal(0, 3, frame.shape)).clip(0, 255).astype(np.uint8)


found = list(skingate.detect_video(clip(), model, order="rgb"))
paths = defaultdict(list)
for region in (region for frame in found for region in frame.regions):
    paths[region.id].append(region.centroid[0])
moves = {id: xs[-1] - xs[0] for id, xs in paths.items()}
swipes = {id: "right" if move > 0 else "left" for id, move in moves.items() if abs(move) > 200}
print("Swipes, by id:", swipes)

Path("out").mkdir(exist_ok=True)
Image.fromarray(np.hstack([frame.picture for frame in found[3::9]])).save("out/gestures.jpg")
core = skingate.export(model, timing="640x480p60", control="spi", name="gestures")
Path("out/gestures.v").write_text(core)
