"""Captures a step as a CUDA graph, as launching its small kernels from Python is slower."""

from collections.abc import Callable

import torch

_WARM_UP_CALLS = 3  # libraries choose their kernels and take their memory in the first calls


class GraphedStep:
    """Calls `work`, which must read and write the same tensors every time."""

    def __init__(self, work: Callable[[], None], device: torch.device) -> None:
        self._work, self._calls = work, 0
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        self._calls += 1
        if self._stream is None:
            self._work()
        elif self._calls <= _WARM_UP_CALLS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._work()
            torch.cuda.synchronize()
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._work()
            self._graph.replay()
