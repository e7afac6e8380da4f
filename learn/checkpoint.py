"""A run's state on disk, so that it can go on after an interruption."""

import hashlib
import pickle
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch

from ..support.errors import InputError
from ..support.files import replacing
from .crops.mixture import Mixture


@dataclass(frozen=True)
class Checkpoint:
    """`run` is a hash of everything that the result depends on."""

    path: Path
    run: str

    @classmethod
    def of(cls, path: Path, mixture: Mixture, *settings: object) -> Self:
        run = mixture.digest, mixture.chances, settings
        return cls(path, hashlib.sha256(ascii(run).encode()).hexdigest())

    def save(self, parts: dict[str, Any], step: int) -> None:
        state = {name: part.state_dict() for name, part in parts.items()}
        with replacing(self.path) as draft, draft.open("wb") as file:
            torch.save({"run": self.run, "step": step, "state": state}, file)

    def restore(self, parts: dict[str, Any]) -> int:
        """The step to go on from. Loading runs no code."""
        try:
            with zipfile.ZipFile(self.path) as archive:  # PyTorch does not verify checksums
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(damaged)
            saved = torch.load(self.path, "cpu", weights_only=True)
            if saved["run"] == self.run:
                for name, part in parts.items():
                    part.load_state_dict(saved["state"][name])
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
