"""Golden's stages as vendor-free Amaranth components."""

from .chain import Chain, Core
from .design import Design
from .interfaces.edge import Edge
from .options import INTERFACES, Options
from .ram import Ram
from .top import top_level

__all__ = ["INTERFACES", "Chain", "Core", "Design", "Edge", "Options", "Ram", "top_level"]
