"""The ULX3S camera design: a live picture on a DVI monitor, with its skin tinted and boxed."""
