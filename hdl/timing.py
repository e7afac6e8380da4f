"""Video modes: where the syncs lie around the picture."""

from dataclasses import dataclass
from typing import NamedTuple


class Scan(NamedTuple):
    """The parts of a line in pixels, or of a frame in lines, in the order in which they come."""

    active: int
    front_porch: int
    sync: int
    back_porch: int

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def blanking(self) -> int:
        return self.total - self.active

    def in_beats(self, lanes: int) -> Scan:
        """The back porch takes up what the other parts gain or lose by rounding."""
        active, front, sync = (
            -(-self.active // lanes),
            self.front_porch // lanes,
            self.sync // lanes,
        )
        return Scan(active, front, sync, self.total // lanes - active - front - sync)


@dataclass(frozen=True)
class Timing:
    """VSYNC changes as HSYNC becomes active, as in CTA-861."""

    name: str
    horizontal: Scan
    vertical: Scan
    active_low: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.horizontal.active, self.vertical.active


TIMINGS = {
    each.name: each
    for each in (
        Timing("640x480p60", Scan(640, 16, 96, 48), Scan(480, 10, 2, 33), active_low=True),
        Timing("1280x720p60", Scan(1280, 110, 40, 220), Scan(720, 5, 5, 20)),
        Timing("1920x1080p60", Scan(1920, 88, 44, 148), Scan(1080, 4, 5, 36)),
        Timing("3840x2160p60", Scan(3840, 176, 88, 296), Scan(2160, 8, 10, 72)),
    )
}
