"""The network engine as a circuit."""
