"""A user's own Verilog module, the device under test: read, wired up by role, and driven.

`Sources` are elaborated into a `Module`, whose ports a `Mapping` gives their roles. A `DutBench`
sends it frames, and a `Capture` holds what came out.
"""
