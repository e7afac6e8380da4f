from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def rgb(root):
    """A face, small enough for Amaranth's simulator, and not square."""
    with Image.open(root / "samples/astronaut.jpg") as image:
        return np.array(image.crop((130, 40, 322, 200)).reduce(8))


@pytest.fixture
def photo(here, rgb):
    def save(name="face.png", pixels=rgb):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
        return path

    return save


@pytest.fixture
def wrong_software(monkeypatch):
    """Make the software model wrong at one colour, which the circuit does not follow."""
    from skingate.golden import Pipeline

    def spoil(colour):
        predict = Pipeline.predict

        def spoilt(self, rgb, output="mask"):
            hit = (rgb == colour).all(axis=-1)
            return {name: plane ^ hit for name, plane in predict(self, rgb, output).items()}

        monkeypatch.setattr(Pipeline, "predict", spoilt)

    return spoil


@pytest.fixture
def frames(rgb):
    """A face that moves, so that no two frames are alike."""
    return [np.roll(rgb, 2 * step, axis=1) for step in range(6)]


@pytest.fixture
def clip(here, frames):
    """Save frames without loss."""
    import av

    def save(name="clip.mkv", frames=frames, rate=30, rotation=0, options=None):
        with av.open(str(here / name), "w", container_options=options) as container:
            stream = container.add_stream("libx264rgb", rate, {"qp": "0", "preset": "ultrafast"})
            codec = stream.codec_context
            codec.pix_fmt, (codec.height, codec.width) = "rgb24", frames[0].shape[:2]
            if rotation:
                stream.set_display_rotation(rotation)
            for frame in [*(av.VideoFrame.from_ndarray(each) for each in frames), None]:
                container.mux(stream.encode(frame))
        return Path(name)

    return save
