"""Circuits and boards, real or simulated: made, run, and held against software."""
