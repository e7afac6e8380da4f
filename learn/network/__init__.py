"""Training the network engine, with PyTorch."""
