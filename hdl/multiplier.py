"""A DSP: for one product, or for two that share a factor."""

from typing import Any

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..support.families import ECP5
from .family import is_ultraplus, primitives_for
from .flops import delayed
from .pins import fitted, pin_by_pin

ECP5_BITS = 18


class Multiplier(wiring.Component):
    """`p` is `a * b`, all signed, 3 clocks later. It takes a pair a clock.

    It is one MULT18X18D on an ECP5, and one `*` elsewhere.
    """

    latency, in_logic = 3, False

    a: In(signed(ECP5_BITS))
    b: In(signed(ECP5_BITS))
    p: Out(signed(2 * ECP5_BITS))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if primitives_for(platform) is ECP5:
            m.d.comb += self.p.eq(_mult18x18d(m, self.a, self.b, is_signed=True))
        else:
            m.d.comb += self.p.eq(delayed(m, self.a * self.b, self.latency, "product"))
        return m


class DualMultiplier(wiring.Component):
    """`p[k]` is `a * w[k]`, all unsigned, `latency` clocks later. It takes a pair a clock.

    It is one MULT18X18D on an ECP5. For no known family it is one `*`, as on an iCE40 UltraPlus,
    where that fits an SB_MAC16 if `a` and both weights have 16 bits together. With `in_logic`, and
    on other iCE40s, it is adders. Factors given in the first clock after power-up are lost.

    The `latency` is 3, or 4 for a higher clock rate in logic.
    """

    def __init__(self, a_bits: int, w_bits: int, in_logic: bool = False, latency: int = 3) -> None:
        if not (0 < a_bits <= 8 and 0 < w_bits <= 7 and a_bits + 2 * w_bits <= ECP5_BITS):
            raise ValueError(f"factors of {a_bits} and {w_bits} bits do not fit one DSP")
        self.in_logic, self.p_bits, self.latency = in_logic, a_bits + w_bits, latency
        # Not an ArrayLayout: Yosys 0.71's ABC9 takes its wire "w[1]" for bit 1 of the wire "w".
        super().__init__(
            {"a": In(a_bits), "w": In(w_bits).array(2), "p": Out(self.p_bits).array(2)}
        )

    def elaborate(self, platform: Any) -> Module:
        m, family = Module(), primitives_for(platform)
        if family is ECP5 and not self.in_logic:
            products = delayed(m, self._mult18x18d(m), self.latency - 3, "products")
        elif (family is None or is_ultraplus(platform)) and not self.in_logic:
            products = delayed(m, self._inferred(m), self.latency - 3, "products")
        else:
            products = self._adders(m)
        m.d.comb += Cat(self.p).eq(products)
        return m

    def _inferred(self, m: Module) -> Value:
        """A plain `*` between registers, on an operand as for the ECP5.

        `synth_ice40 -dsp` resets the mode of an instantiated SB_MAC16, so it has to infer one.
        """
        # Yosys 0.71 leaves a register with constant bits outside the DSP, so these zeros are not.
        powering_up = Signal(init=1, reset_less=True)
        m.d.sync += powering_up.eq(0)
        operand = Cat(self.w[0], powering_up.replicate(len(self.a)), self.w[1])
        factors = _registered(m, self.a, "factor") * _registered(m, operand, "weights")
        # It also loses a product that has two registers without an enable.
        early = _registered(m, factors, "early")
        product = Signal.like(early, name="product")
        with m.If(~powering_up):
            m.d.sync += product.eq(early)
        return product

    def _adders(self, m: Module) -> Value:
        """Shift-and-add, behind input registers, since the inputs may have long routes.

        That leaves two clocks of adders, for four partial products. So a weight of over 4 bits is
        taken in radix 4.
        """
        a, triple = (
            _registered(m, self.a, "factor"),
            _registered(m, self.a + (self.a.shift_left(1)), "triple"),
        )
        span, products = 1 if len(self.w[0]) <= 4 else 2, []
        for weight in (_registered(m, each, "weight") for each in self.w):
            terms = []
            for digit in (weight[at : at + span] for at in range(0, len(weight), span)):
                term = Mux(digit[0], a, 0)
                if len(digit) == 2:
                    term = Mux(digit[1], Mux(digit[0], triple, a.shift_left(1)), term)
                terms.append((delayed(m, term, self.latency - 3, "partial"), len(digit)))
            products.append(self._tree(m, terms))
        return Cat(products)

    def _tree(self, m: Module, terms: list[tuple[Value, int]]) -> Value:
        """Add partial products, the lowest first. Each comes with its number of weight bits."""
        for level in range(2):
            pairs, terms = [terms[at : at + 2] for at in range(0, len(terms), 2)], []
            for (total, bits), *others in pairs:
                for high, more in others:
                    total, bits = Cat(total[:bits], total[bits:] + high), bits + more
                terms.append((_registered(m, total[: len(self.a) + bits], f"sum{level}"), bits))
        return fitted(terms[0][0], self.p_bits)

    def _mult18x18d(self, m: Module) -> Value:
        """The weights lie a product's width apart in one operand, so their products do not mix."""
        weights = Cat(fitted(self.w[0], self.p_bits), self.w[1])
        return _mult18x18d(m, self.a, weights, is_signed=False)[: 2 * self.p_bits]


def _mult18x18d(m: Module, a: Value, b: Value, is_signed: bool) -> Value:
    """With its three registers."""
    output = Signal(Shape(2 * ECP5_BITS, is_signed))
    m.submodules.dsp = Instance(
        "MULT18X18D",
        **{f"p_REG_{each}_CLK": "CLK0" for each in ("INPUTA", "INPUTB", "PIPELINE", "OUTPUT")},
        **{f"i_SIGNED{side}": Const(is_signed) for side in "AB"},
        **{f"i_SOURCE{side}": Const(0) for side in "AB"},
        **pin_by_pin("i_A", a, ECP5_BITS),
        **pin_by_pin("i_B", b, ECP5_BITS),
        **pin_by_pin("i_C", Cat(), ECP5_BITS),
        **pin_by_pin("o_P", output),
        i_CLK0=ClockSignal(),
        i_CE0=Const(1),
        i_RST0=Const(0),
    )
    return output


def _registered(m: Module, value: Value, name: str) -> Signal:
    register = Signal(len(value), name=name, reset_less=True)
    m.d.sync += register.eq(value)
    return register
