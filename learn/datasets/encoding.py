"""Decides, once for a whole data set, which mask values mean skin."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...support.errors import InputError
from ...support.parallel import parallel_map
from .dataset import Label, Labelled
from .masks import BLACK, NOISE, TRANSPARENT, WHITE, Mask, Value, distance, read_mask

_BACKGROUNDS = {"black": BLACK, "white": WHITE}
_LISTED = 24  # values in a message


@dataclass(frozen=True)
class MaskEncoding:
    """The user's mask options. Without a skin label, `resolved` finds the two mask values."""

    skin: tuple[Label, ...]
    ignore: tuple[Label, ...]
    black_is_skin: bool
    cut_out: str | None
    soft: bool = False
    background: Value = BLACK
    foreground: Value = WHITE

    def __post_init__(self) -> None:
        if words := [label for label in self.skin + self.ignore if isinstance(label, str)]:
            raise InputError(f"a mask's value is a number or R,G,B, not {words[0]!r}")
        if self.cut_out not in (None, *_BACKGROUNDS):
            raise InputError(f"--cut-out is black or white, not {self.cut_out!r}")
        if sum(map(bool, (self.black_is_skin, self.skin, self.cut_out))) > 1:
            raise InputError("give only one of --black-is-skin, --skin-label and --cut-out")
        if self.soft and (self.skin or self.cut_out):
            raise InputError("--soft-masks goes with neither --skin-label nor --cut-out")

    def resolved(self, name: str, paths: list[Path]) -> MaskEncoding:
        """Without labels, all masks must share one foreground and one background value."""
        if self.soft:
            if not any(
                parallel_map(lambda path: self._chances(read_mask(path)).max() > 127, paths)
            ):
                raise InputError(f"{name}: no mask is half white anywhere: leave out --soft-masks")
            return self
        if self.cut_out or (self.skin and any(parallel_map(self._has_skin, paths))):
            return self
        found = self._survey(paths)
        values = found.keys() - {TRANSPARENT}
        if values == {BLACK} and (self.black_is_skin or TRANSPARENT in found) and not self.skin:
            return replace(self, background=WHITE, foreground=BLACK)
        background, usual = (
            (max(values, key=np.mean, default=WHITE), BLACK)
            if self.black_is_skin
            else (BLACK, WHITE)
        )
        foregrounds = values - {background}
        is_plain = (
            background in found or TRANSPARENT in found or foregrounds <= {(1,), WHITE, (65535,)}
        )
        if len(foregrounds) <= 1 and is_plain and not self.skin:
            return replace(self, background=background, foreground=min(foregrounds, default=usual))
        shown = [",".join(map(str, value)) for value in sorted(values)]
        held = "the masks hold " + " / ".join(shown[:_LISTED] + ["..."] * (len(shown) > _LISTED))
        if self.skin:
            raise InputError(
                f"{name}: no pixel that counts is labelled as skin: {held}; check --skin-label"
            )
        raise InputError(
            f"{[*found.values()][-1]}: {held}, and nothing says which is skin: give --skin-label "
            "or --ignore for each, --black-is-skin for a white ground, --soft-masks for chances, "
            "or --cut-out for photos"
        )

    def apply(self, mask: Mask, rgb: np.ndarray) -> Labelled:
        soft = self._chances(mask) if self.soft else None
        if soft is not None:
            skin = soft >= 128
        elif self.skin:
            skin = mask.matches(self.skin)
        elif self.cut_out:
            skin = distance(mask.values, rgb) < distance(mask.values, _BACKGROUNDS[self.cut_out])
        elif mask.shows(rgb):
            raise InputError(f"{mask.path}: the mask is a part of its photo: give --cut-out")
        else:
            contrast = distance(self.foreground, self.background)
            skin = distance(mask.values, self.background) > contrast / 2
        ignored = mask.matches(self.ignore)
        counted = ~ignored if ignored.any() else None
        return Labelled(rgb, skin & mask.opaque & ~ignored, counted, soft)

    def _chances(self, mask: Mask) -> np.ndarray:
        """White is the top of the file's own range, which for floats is 1."""
        values = mask.values
        white = {"f": 1, "u": (1 << 8 * values.itemsize) - 1}.get(values.dtype.kind, 65535)
        if values.shape[2] > 1 or values.min() < 0 or values.max() > white:
            raise InputError(f"{mask.path}: a soft mask is grey, from 0 to {white:,}")
        chances = np.rint(values[..., 0] * np.float32(255 / white)).astype(np.uint8)
        return (255 - chances if self.black_is_skin else chances) * mask.opaque

    def _has_skin(self, path: Path) -> bool:
        mask = read_mask(path)
        labelled = mask.values[mask.matches(self.skin)]  # which may be only soft edges
        return any((distance(labelled, each) == 0).any() for each in mask.classes(()))

    def _survey(self, paths: list[Path]) -> dict[Value, Path]:
        """Each class of the set, with the first mask that holds it."""

        def look(path: Path) -> tuple[Path, list[Value], int]:
            mask = read_mask(path)
            return path, mask.classes(self.ignore), NOISE * mask.is_lossy

        found: dict[Value, Path] = {}
        for path, classes, noise in parallel_map(look, paths):
            for value in classes:  # compression moves it a little, and differently in each file
                near = (each for each in (BLACK, WHITE, *found) if distance(each, value) <= noise)
                found.setdefault(next(near, value), path)
            if len(found) > _LISTED:
                break
        return found
