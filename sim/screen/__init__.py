"""The ULX3S camera design in simulation: a DVI monitor, and the board around it."""
