"""How long and how hard to train. This file needs no PyTorch.

Crops vary in zoom, angle, skin tone, light and noise, and nearly half move against their context,
as `--previous-frame` will see them. The loss is cross-entropy plus each crop's soft F1, and missing
darker skin costs more. Muon trains the weights, and Adam the biases and tables. Activations are
whole numbers throughout, and weights are rounded a few at a time, so that the rest learn to make up
for them. In fine-tuning, every fourth crop is a collage that the starting network labels, against
forgetting.
"""

from dataclasses import dataclass, replace

from ...support.errors import InputError

_WARM_UP = 0.02
_ROUNDING_FROM, _ROUNDING_TO = 0.62, 0.96
_EXACT_FROM = 0.8


@dataclass(frozen=True)
class Recipe:
    """Each of `steps` learns from `batch` crops of `side` pixels square."""

    from_scratch: bool
    steps: int
    batch: int
    side: int
    rate: float
    decay: float = 0  # of the weights: toward zero from scratch, and else toward the start's
    rehearsal: int = 0  # one crop in so many is a collage, with the start's own scores as its mask
    seed: int = 0

    @property
    def round(self) -> int:
        """The interval, in steps, of centring and rounding."""
        return min(50, max(20, self.steps // 40))

    def rate_factor(self, step: int) -> float:
        """The share of the full learning rate."""
        done = (step + 0.5) / self.steps
        return min(done / _WARM_UP, 1.0, (1 - done) / 0.8)

    def is_rough(self, step: int) -> bool:
        """Whether speed matters more than exact sums. Fine-tuning starts from exact ones."""
        return self.from_scratch and step < _EXACT_FROM * self.steps

    def rounded_share(self, step: int) -> float:
        """The share of the weights that are rounded and frozen by `step`."""
        share = (step / self.steps - _ROUNDING_FROM) / (_ROUNDING_TO - _ROUNDING_FROM)
        return 1 - (1 - min(max(share, 0.0), 1.0)) ** 1.5


FROM_SCRATCH = Recipe(True, steps=12_000, batch=16, side=320, rate=0.008, decay=0.06)
FINE_TUNING = Recipe(False, steps=1000, batch=8, side=384, rate=0.002, decay=1, rehearsal=4)
LABELLER = Recipe(True, steps=4000, batch=6, side=0, rate=0.008)  # on whole photos
MOST_BATCH = 256


def recipe_for(usual: Recipe, steps: int | None, batch: int | None, seed: int) -> Recipe:
    steps = usual.steps if steps is None else steps
    batch = usual.batch if batch is None else batch
    if steps < 1 or not 1 <= batch <= MOST_BATCH:
        raise InputError(f"training takes 1 step or more, and 1 to {MOST_BATCH} crops a batch")
    if seed < 0:
        raise InputError(f"a seed is a whole number from 0 up, not {seed}")
    return replace(usual, steps=steps, batch=batch, seed=seed)
