"""Networks and kernel machines, from scikit-learn."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from .common import components
from .estimators import fitted, seed_from
from .sample import Sample

_GAMMA = 0.7  # of a Gaussian kernel on whitened points


def mlp(counts: ColourCounts, settings: Settings) -> ColourFunction:
    width = components(settings, 32, 256)
    sample = Sample(counts, settings, 100_000)
    network = MLPClassifier(
        (width, width),
        batch_size=len(sample.points) // 400 + 100,
        learning_rate_init=0.003,
        max_iter=25,
        random_state=seed_from(sample.random),
    )
    fitted(network, sample.points, sample.is_skin)
    return sample.posterior(lambda points: network.predict_proba(points)[:, 1])


def rbf(counts: ColourCounts, settings: Settings) -> ColourFunction:
    """Gaussian units at k-means centres, and a logistic output."""
    units = components(settings, 64, 256)
    sample = Sample(counts, settings, 25_000)
    means = KMeans(units, max_iter=30, random_state=seed_from(sample.random))
    centres = fitted(means, sample.points).cluster_centers_

    def hidden(points: np.ndarray) -> np.ndarray:
        return rbf_kernel(points, centres, gamma=_GAMMA)

    regression = LogisticRegression(alpha=0.1, solver="newton-cholesky")
    output = fitted(regression, hidden(sample.points), sample.is_skin)
    return sample.posterior(lambda points: output.predict_proba(hidden(points))[:, 1])


def svm(counts: ColourCounts, settings: Settings) -> ColourFunction:
    """Nystroem's few landmarks stand for the thousands of support vectors of an exact kernel."""
    landmarks = components(settings, 128, 256)
    sample = Sample(counts, settings, 15_000)
    kernel = Nystroem(gamma=_GAMMA, n_components=landmarks, random_state=seed_from(sample.random))
    machine = fitted(make_pipeline(kernel, LinearSVC(dual=False)), sample.points, sample.is_skin)
    # With a squared hinge, the decision function tends to 2 P(skin) - 1.
    return sample.posterior(lambda points: (machine.decision_function(points).clip(-1, 1) + 1) / 2)
