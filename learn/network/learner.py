"""One network learning from a stream of batches."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...golden.network import Network
from .crops import Crops
from .cuda_graph import GraphedStep
from .model import SCORES_PER_LOGIT, THRESHOLD, LearningNetwork
from .optimiser import Muon
from .recipe import Recipe

_LEVEL_RATE, _TABLE_RATE = 8.0, 0.4  # of Adam, as multiples of the weights' rate
_F1_WEIGHT = 0.4
_LEAST_SKIN = 0.01  # of a crop; less than this weighs little in its F1


class Learner:
    """Learns from whatever `crops` holds at each step."""

    def __init__(self, network: Network, recipe: Recipe, crops: Crops) -> None:
        self._recipe, self._crops, device = recipe, crops, crops.rgb.device
        self.model = LearningNetwork(network, recipe.from_scratch).to(device)
        if recipe.from_scratch:
            self.model.start_afresh(crops.rgb)
        self.loss = torch.zeros((), device=device)  # a running mean
        self._muon = Muon(self.model.layers, decays=recipe.from_scratch).to(device)
        self._rates = torch.zeros(3, device=device)
        self._full_rates = recipe.rate * self._rates.new_tensor([1, _LEVEL_RATE, _TABLE_RATE])
        levels = [layer.level for layer in self.model.layers]
        tables = [each for table in self.model.tables.values() for each in table.parameters()]
        groups = [
            {"params": levels, "lr": self._rates[1]},
            {"params": tables, "lr": self._rates[2]},
        ]
        on_gpu = device.type == "cuda"
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=on_gpu, capturable=on_gpu)
        self._learn = GraphedStep(self._descend, device)

    def begin_round(self, step: int) -> None:
        self.model.centre(self._crops.rgb)
        self.round_weights(self._recipe.rounded_share(step))

    def round_weights(self, share: float) -> None:
        for layer in self.model.layers if share else ():
            if self._recipe.from_scratch and not layer.rounded.any():
                layer.choose_shift()
            layer.round_nearest(share)

    def learn(self, step: int) -> None:
        torch.mul(self._full_rates, self._recipe.rate_factor(step), out=self._rates)
        self._learn()

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "muon": self._muon.state_dict(),
            "adam": self._adam.state_dict()["state"],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self._muon.load_state_dict(state["muon"])
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state["adam"]})
        for group, rate in zip(self._adam.param_groups, self._rates[1:], strict=True):
            group["lr"] = rate  # loading has put a copy in its place

    def _descend(self) -> None:
        self.model.zero_grad()
        loss = _loss(self.model(self._crops.rgb), self._crops)
        loss.backward()
        self._muon.step(self._rates[0])
        self._adam.step()
        self.loss.lerp_(loss.detach(), 0.02)


def _loss(scores: Tensor, crops: Crops) -> Tensor:
    """Cross-entropy, and each crop's soft F1 so that small patches of skin count too."""
    logits = (scores - (THRESHOLD - 0.5)) / SCORES_PER_LOGIT
    skin = crops.skin * crops.counted
    weight = torch.addcmul(crops.counted, skin, crops.cost - 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, crops.skin, weight)
    found = logits.sigmoid() * crops.counted
    hits, called, true = (each.mean((1, 2, 3), True) for each in (found * skin, found, skin))
    wrong = called - hits + crops.cost * (true - hits)
    return entropy + _F1_WEIGHT * (wrong / (wrong + 2 * hits + _LEAST_SKIN)).mean()
