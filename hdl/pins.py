"""Values on the pins of a vendor's primitive."""

from amaranth import Cat, Const, Value


def fitted(value: Value, pins: int) -> Value:
    """`value`, zero-extended to `pins` bits."""
    return Cat(value, Const(0, pins - len(value)))


def pin_by_pin(name: str, value: Value, pins: int = 0) -> dict[str, Value]:
    """One pin for each bit, and zeros up to `pins`."""
    bits = [*value, *[Const(0)] * (pins - len(value))]
    return {f"{name}{at}": bit for at, bit in enumerate(bits)}
