"""PyTorch on all the cores, with a thread of our own on each."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import torch


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Their own threads wait for each other at every small operation, and add in varying order."""
    before = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])


def fastest_float() -> torch.dtype:
    """bfloat16 is twice as fast on a CPU that has it, and far slower on any other."""
    has = torch.cpu.get_capabilities()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32
