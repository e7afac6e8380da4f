"""Ids that follow the largest regions from frame to frame, by their nearest boxes."""

from typing import Any

from .region import BOX, MOST_REGIONS, TRACK_BITS, Region, region_of
from .stage import Phase, Planes, Stage

LONGEST_GAP = 3  # frames
SLACK = 32  # added to a region's reach, so that a small one can move too
IDS, OLDEST = 1 << TRACK_BITS["id"], (1 << TRACK_BITS["age"]) - 1


class Track(Stage):
    """Replaces the regions by the largest, each with an `id` and an `age`.

    A track has the slot `id % 16`, so no two tracks share an id, though ids wrap around.
    """

    name, phase, remembers = "track", Phase.TRACK, True

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        regions, frame = planes["largest"], memory.get("frame", 0)
        next_id, last_seen = memory.get("next_id", 0), memory.setdefault("last_seen", {})
        live = {k: each for k, (each, at) in last_seen.items() if frame - at <= LONGEST_GAP + 1}
        slots = [each % MOST_REGIONS for each in _ids_from(next_id)]
        matches = _matches(regions, {slot: live[slot] for slot in slots if slot in live})
        taken, tracked = set(matches.values()), []
        for rank, region in enumerate(regions):
            if rank in matches:
                before = live[matches[rank]]
                number, age = before.id, min(before.age + 1, OLDEST)
            else:  # it takes the slot of a missing region only if there is no other
                spare = (each for each in _ids_from(next_id) if each % MOST_REGIONS not in taken)
                number, age = min(spare, key=lambda each: each % MOST_REGIONS in live), 0
                next_id = (number + 1) % IDS
                taken.add(number % MOST_REGIONS)
            tracked.append(region_of(*region, number, age))
            last_seen[number % MOST_REGIONS] = tracked[-1], frame
        memory.update(frame=frame + 1, next_id=next_id)
        return {"regions": tracked, "largest": tracked}


def _ids_from(first: int) -> list[int]:
    return [(first + step) % IDS for step in range(MOST_REGIONS)]


def _matches(regions: list[Region], tracks: dict[int, Region]) -> dict[int, int]:
    """Slots by rank. Each region claims its nearest track, which takes its nearest claimant."""
    claims: dict[int, list[tuple[int, int]]] = {}
    for rank, region in enumerate(regions if tracks else ()):
        distances = {slot: _distance(region, each) for slot, each in tracks.items()}
        slot = min(distances, key=distances.__getitem__)
        if distances[slot] < 2 * (region.x1 - region.x0 + region.y1 - region.y0) + SLACK:
            claims.setdefault(slot, []).append((distances[slot], rank))
    return {min(each)[1]: slot for slot, each in claims.items()}


def _distance(a: Region, b: Region) -> int:
    return sum(abs(getattr(a, side) - getattr(b, side)) for side in BOX)
