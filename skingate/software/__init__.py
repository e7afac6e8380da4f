"""Choosing a detector, and running it quickly in software."""
