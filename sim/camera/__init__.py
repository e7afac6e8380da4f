"""An OV7670 model, and a rig that runs a design against it on unrelated clocks."""

from .model import Ov7670
from .rig import Rig

__all__ = ["Ov7670", "Rig"]
