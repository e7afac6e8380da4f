import numpy as np
import pytest

from skingate import load_model
from skingate.golden.tuning import Tuning
from skingate.hdl import Options, top_level
from skingate.sim import SIMULATORS

# 640x480 at 60 Hz: active, front porch, sync and back porch
ACROSS, DOWN = (640, 16, 96, 48), (480, 10, 2, 33)


def raster(frames):
    """The part of its line and of its frame that each clock is in."""
    x, y = (np.repeat(range(4), parts) for parts in (ACROSS, DOWN))
    return np.tile(x, len(y) * frames), np.tile(y.repeat(len(x)), frames)


@pytest.mark.parametrize("input", ["rgb888", "ycbcr422"])
def test_video_equals_golden_with_the_syncs_delayed(noise, input):
    pipeline, rgb = load_model("box", input=input), noise(2 * DOWN[0], ACROSS[0])
    design = top_level(pipeline, Options("video", "picture"))
    x, y = raster(2)
    de = (x == 0) & (y == 0)
    with SIMULATORS["compiled"](design) as circuit:
        for is_active_low in (False, True):
            timing = {
                "de": de,
                "hsync": (x == 2) ^ is_active_low,
                "vsync": (y == 2) ^ is_active_low,
            }
            pins = {f"i_{name}": column for name, column in timing.items()}
            for name, plane in pipeline.encode(rgb).items():
                pins[f"i_{name}"] = np.full(len(de), 170, np.uint8)
                pins[f"i_{name}"][de] = plane.ravel()
            seen = circuit.run(pins)
            for name, plane in pipeline.predict(rgb, "picture").items():
                timing[name] = np.zeros(len(de), np.uint8)
                timing[name][de] = plane.ravel()
            for name, column in timing.items():
                assert (seen[f"o_{name}"][design.latency :] == column[: -design.latency]).all(), (
                    name
                )


@pytest.mark.parametrize("is_active_low", [False, True])
def test_registers_change_at_vsync_of_either_polarity(is_active_low):
    design = top_level(load_model(rule="r > 100"), Options("video", tunable=True))
    ((word, value),) = Tuning.of(load_model(rule="r > 200")).words().items()
    line, blank = [1] * 8 + [0] * 22, [0] * 30
    de = np.array(line * 4 + blank + line * 2)
    pins = {
        "i_de": de,
        "i_r": de * 150,
        "i_vsync": (np.arange(len(de)) // 10 == 13) ^ is_active_low,
    }
    writing = np.arange(len(de)) // 10 == 4  # during the second line
    levels = {"awaddr": 4 * word, "wdata": value, "wstrb": 15, "awvalid": 1, "wvalid": 1}
    pins |= {f"s_axil_{name}": writing * level for name, level in levels.items()}
    with SIMULATORS["amaranth"](design) as circuit:
        seen = circuit.run(pins)
    assert seen["o_skin"][seen["o_de"] == 1].tolist() == [1] * 32 + [0] * 16
