"""The camera design for a board without a screen: regions and snapshots, over the link."""
