"""What every target shares, on one that is wrong on purpose."""

import numpy as np

from skingate import load_model
from skingate.hardware.target import Target
from skingate.support.totals import Totals


class Screen(Target):
    """It gives each frame back, but for one channel of one pixel."""

    restarts = 0

    def _restart(self):
        self.restarts += 1

    def _send(self, frames):
        for rgb in frames:
            shown = rgb.copy()
            shown[1, 2, 2] = 9
            self._count(None, shown, rgb)
        return shown, rgb, None


def test_a_still_goes_twice_only_if_a_stage_needs_a_frame_first():
    black = np.zeros((2, 4, 3), np.uint8)
    plain, balanced = Screen(load_model()), Screen(load_model(stages=["gray-world"]))
    assert [each.compare(black).mismatches for each in (plain, balanced, balanced)] == [1, 2, 2]
    found = list(map(balanced.start_video(), [black] * 3))[-1]
    assert (found.mismatches, balanced.restarts, balanced.totals.pixels) == (1, 3, 7 * 8)
    assert np.argwhere(found.difference).tolist() == [[1, 2]]
    assert found.first_mismatch == "pixel (2, 1): expected (0, 0, 0), actual (0, 0, 9)"


def test_totals_add_up_and_keep_the_first_mismatch():
    parts = Totals(1, 0, 10, 0.5), Totals(2, 3, 20, 1.0, "early"), Totals(4, 1, 40, 2.0, "late")
    assert sum(parts, Totals()) == Totals(7, 4, 70, 3.5, "early")
