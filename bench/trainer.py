"""The network trainer's rate, on one core and on all. It needs Linux, to choose the cores."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import inputs
from tables import table

import skingate
from skingate.labelled.network_training import NETWORKS
from skingate.learn.network.recipe import FROM_SCRATCH

_FEW, _MORE = 10, 110  # steps; the difference leaves out reading and scoring


def trainer() -> str:
    cores, rows = sorted(os.sched_getaffinity(0)), []
    with TemporaryDirectory() as folder:
        data = inputs.labelled(Path(folder), 10)
        _seconds("context", data, 1)  # imports PyTorch
        for name in NETWORKS:
            for used in cores[:1], cores:
                os.sched_setaffinity(0, used)
                seconds = _seconds(name, data, _MORE) - _seconds(name, data, _FEW)
                crops = (_MORE - _FEW) * FROM_SCRATCH.batch / seconds
                pixels = crops * FROM_SCRATCH.side**2 / 1e6
                rows.append((f"`{name}`", len(used), f"{crops:.0f}", f"{pixels:.1f}"))
    return table(("Network", "Cores", "Crops/s", "Mpixel/s"), rows)


def _seconds(name: str, data: Path, steps: int) -> float:
    started = perf_counter()
    skingate.train_network(name, data, from_scratch=True, steps=steps, device="cpu")
    return perf_counter() - started
