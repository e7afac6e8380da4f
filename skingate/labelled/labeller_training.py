"""Training the labeller's head again."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..learn.crops.mixture import Mixture
from ..learn.network.recipe import LABELLER, recipe_for
from ..support.extras import require_extra
from ..support.files import write_whole
from .holdout import Holdout, score_holdout
from .network_training import check_resume

_CHECKPOINT_MARK = ".skingate"  # so that no folder but our own is ever deleted


@dataclass(frozen=True)
class TrainedHead:
    apart: list[Holdout]
    steps: int


def train_labeller(
    mixture: Mixture,
    out: Path,
    checkpoint: Path,
    *,
    steps: int | None,
    batch: int | None,
    backbone: Path | None,
    resume: bool,
    seed: int,
) -> TrainedHead:
    """`checkpoint` is a folder for the photos' tokens too. It is deleted at the end."""
    recipe = recipe_for(LABELLER, steps, batch, seed)
    check_resume(checkpoint, resume, is_ours=(checkpoint / _CHECKPOINT_MARK).exists())
    require_extra("train", "training the labeller", "torch", "transformers")

    from ..learn.cores import single_threaded_libraries
    from ..learn.labeller.backbone import Backbone
    from ..learn.labeller.fitting import fit_head
    from ..learn.labeller.model import Labeller, head_file, read_head

    frozen = Backbone(backbone)
    write_whole(checkpoint / _CHECKPOINT_MARK, "")
    with single_threaded_libraries():
        write_whole(out, head_file(fit_head(frozen, mixture, recipe, checkpoint)))
        labeller = Labeller(frozen, read_head(out))
        apart = score_holdout(mixture.apart, lambda rgb: labeller.chances(rgb) >= 128)
    shutil.rmtree(checkpoint)
    return TrainedHead(apart, recipe.steps)
