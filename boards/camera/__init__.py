"""The live design: an OV7670 camera in, skin out."""
