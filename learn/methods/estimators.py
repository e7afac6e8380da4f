"""Runs scikit-learn's estimators quietly and repeatably."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits


def fitted(estimator: Any, *data: np.ndarray) -> Any:
    """On one thread, as the order of parallel sums varies. Its limit on steps is a time budget."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # The MLP takes Ctrl-C to mean that it has learnt enough, and only warns.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            return estimator.fit(*data)
        except UserWarning as warning:
            raise (warning.__context__ or warning) from None


def seed_from(random: np.random.Generator) -> int:
    return int(random.integers(1 << 32))
