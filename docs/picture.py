"""Draws the README's picture from the simulated circuits. Run it from the repository's root.

The captions are read from the tables of models.md and speed.md.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import skingate


def row(page, model):
    lines = Path("docs", page).read_text().splitlines()
    return next(each for each in lines if each.startswith(f"| `{model}` |"))[2:-2].split(" | ")


def caption(model):
    _, f1, *_, luts, rams, mhz = row("models.md", model)
    if model == "context":
        *_, luts, rams, _, mhz = row("speed.md", model)
    rate = f"{mhz.split()[0]} Mpixel/s"
    return f"F1 {f1.split()[-1]}, {rate}\n{int(luts):,} LUTs, {rams} block RAMs"


photo = skingate.read_rgb("samples/astronaut.jpg")
height, width, _ = photo.shape
panels = [("photo", "Mean F1 on ECU photos;\nrate and size on an ECP5 25F", photo)]
for model in ("box", "ellipse", "context"):
    mask = skingate.compare(photo, model, order="rgb").hardware
    panels.append((model, caption(model), np.where(mask[..., None], photo, photo // 8)))
sheet = Image.new("RGB", (len(panels) * width, height + 150), "white")
for index, (title, figures, picture) in enumerate(panels):
    sheet.paste(Image.fromarray(picture), (index * width, 0))
    draw, left = ImageDraw.Draw(sheet), index * width + 16
    draw.text((left, height + 10), title, "black", font_size=42)
    draw.text((left, height + 66), figures, "#444", font_size=31)
sheet.resize((1400, 1400 * sheet.height // sheet.width), Image.LANCZOS).save(
    "docs/picture.jpg", quality=90
)
