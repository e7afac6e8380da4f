"""An OV7670 model, and a rig that runs a design against it on unrelated clocks."""
