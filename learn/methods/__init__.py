"""Every way of fitting a model, by name."""

from importlib import import_module

from ..counts import ColourCounts
from ..method import Fitted, Method, Settings


def _method(where: str, about: str, *takes: str, dimmed: float = Method.dimmed) -> Method:
    """Imports `module.function` at first use, because SciPy and scikit-learn load slowly."""
    module, function = where.split(".")

    def fit(counts: ColourCounts, settings: Settings) -> Fitted:
        return getattr(import_module(f".{module}", __name__), function)(counts, settings)

    return Method(fit, about, takes, dimmed)


_GRID, _MODEL = ("space", "bins"), ("space", "components")
METHODS: dict[str, Method] = {
    "box": _method("box.box", "the bounds with the best F1, as a rule", "space"),
    "induce": _method("induce.induce", "a rule on normalised r, g and b", "components"),
    # With fewer dimmed colours, the best ellipse ignores dim light and loses to a box there.
    "ellipse": _method("ellipses.ellipse", "the Cb/Cr ellipse with the best F1", dimmed=0.6),
    "lee-yoo": _method("ellipses.lee_yoo", "Lee and Yoo's elliptical boundary"),
    "gaussian": _method("gaussians.gaussian", "one Gaussian: an ellipse in Cb/Cr", "space"),
    "histogram": _method("histogram.histogram", "the skin histogram by itself", *_GRID),
    "bayes": _method("bayes.bayes", "P(skin | colour), from two histograms", *_GRID),
    "gmm": _method("gaussians.gmm", "a mixture of Gaussians for each class", *_MODEL),
    "clusters": _method("gaussians.clusters", "Gaussians for each band of luma", *_MODEL),
    "naive-bayes": _method("bayes_nets.naive_bayes", "independent channels", *_GRID),
    "tan": _method("bayes_nets.tan", "tree-augmented naive Bayes", *_GRID),
    "mlp": _method("classifiers.mlp", "a perceptron with two hidden layers", *_MODEL),
    "rbf": _method("classifiers.rbf", "a radial basis function network", *_MODEL),
    "som": _method("som.som", "a self-organising map", *_MODEL),
    "svm": _method("classifiers.svm", "a support vector machine", *_MODEL),
    "fuzzy": _method("fuzzy.fuzzy", "memberships in the best chroma pairs", "bins", "components"),
    "jones-rehg": _method("jones_rehg.jones_rehg", "Jones and Rehg's published mixtures"),
    "fusion": _method("fusion.fusion", "a weighted vote of other models", "members"),
}
