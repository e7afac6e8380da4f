"""The network's circuit against golden."""

import numpy as np
import pytest

from skingate.golden import Pipeline
from skingate.hdl import Options
from skingate.sim import Bench

SIZES = [(1, 1), (7, 9), (8, 8), (9, 7), (33, 70), (20, 97), (20, 97), (3, 40), (70, 17)]


def blotches(height, width, seed=0):
    """Cells of any colour under some noise, so that cells differ and features are not saturated."""
    rng = np.random.default_rng([seed, height, width])
    coarse = rng.integers(0, 240, (height // 6 + 1, width // 6 + 1, 3))
    smooth = coarse.repeat(6, 0).repeat(6, 1)[:height, :width]
    return (smooth + rng.integers(0, 16, smooth.shape)).astype(np.uint8)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))]
)
def test_random_networks_equal_golden_on_odd_sizes_under_stalls(random_network, seed):
    network = random_network(seed, depth=4 + seed % 3, top_level=3 - seed % 4)
    options = Options(("bare", "stream")[seed % 2], "score", max_size=(100, 80))
    with Bench(Pipeline(network), options, "compiled", stalls=seed % 4 < 3) as bench:
        scores = bench.send(*(blotches(*size, seed) for size in SIZES))
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert len(np.unique(scores[4]["score"])) > 8
