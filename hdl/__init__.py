"""Golden's stages as vendor-free Amaranth components."""

from .core import Core
from .design import Design
from .interfaces.edge import Edge
from .options import INTERFACES, Options
from .ram import Ram
from .top import top_level, with_plain_streams

__all__ = [
    "INTERFACES",
    "Core",
    "Design",
    "Edge",
    "Options",
    "Ram",
    "top_level",
    "with_plain_streams",
]
