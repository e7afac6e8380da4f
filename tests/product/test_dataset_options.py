import numpy as np
from PIL import ExifTags, Image


def test_repeated_labels_on_the_stored_pixels(cli, tmp_path):
    y, x = np.mgrid[:64, :96]
    classes = np.where(y < 48, x // 5, 255).astype(np.uint8)
    looks_like_skin = np.isin(classes, [1, 2, 17, 18, 255])[..., None]
    photo = np.where(looks_like_skin, (220, 160, 130), (0, 0, 200)).astype(np.uint8)
    upside_down = Image.Exif()
    upside_down[ExifTags.Base.Orientation] = 3
    Image.fromarray(photo).save(tmp_path / "a.png", exif=upside_down)
    Image.fromarray(classes).save(tmp_path / "a_mask.png")
    labels = "--skin-label 1 --skin-label 2 --skin-label 17 --ignore 18 --ignore 255"
    ran = cli("eval", tmp_path, *labels.split(), "--masks-on", "stored", "--model", "box", "--json")
    assert ran.json["f1_pooled"] == 1
