"""The reference model: immutable descriptions of detectors, and their exact results in numpy."""

from .colour import STANDARDS, Converter, all_colours, hsv, ycbcr
from .ellipse import Ellipse
from .kmeans import KMeans
from .luma_transform import LumaTransform
from .network import Network
from .pipeline import OUTPUTS, Pipeline, Run
from .rule import Rule
from .table import Axis, Table

__all__ = [
    "OUTPUTS",
    "STANDARDS",
    "Axis",
    "Converter",
    "Ellipse",
    "KMeans",
    "LumaTransform",
    "Network",
    "Pipeline",
    "Rule",
    "Run",
    "Table",
    "all_colours",
    "hsv",
    "ycbcr",
]
