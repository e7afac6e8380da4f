"""A tunable circuit's registers, and the bus that writes them."""
