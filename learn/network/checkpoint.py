"""A run's state on disk, so that it can go on after an interruption."""

import pickle
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import torch

from ...support.errors import InputError
from ...support.files import replacing
from .learner import Learner


@dataclass(frozen=True)
class Checkpoint:
    """`run` is a hash of everything that the result depends on."""

    path: Path
    run: str

    def save(self, learner: Learner, step: int) -> None:
        with replacing(self.path) as draft, draft.open("wb") as file:
            torch.save({"run": self.run, "step": step, "state": learner.state()}, file)

    def restore(self, learner: Learner) -> int:
        """The step to go on from. Loading runs no code."""
        try:
            with zipfile.ZipFile(self.path) as archive:  # PyTorch does not verify checksums
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(damaged)
            saved = torch.load(self.path, "cpu", weights_only=True)
            if saved["run"] == self.run:
                learner.restore(saved["state"])
                return int(saved["step"])
        except (
            pickle.PickleError,
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            RuntimeError,
            EOFError,
            LookupError,
            TypeError,
            ValueError,
        ):
            raise InputError(f"{self.path} is damaged, or is no checkpoint") from None
        raise InputError(f"{self.path} is from a run with other photos, options or first weights")
