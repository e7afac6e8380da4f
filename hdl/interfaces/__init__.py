"""What stands between a core and the design around it."""
