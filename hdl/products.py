"""The one multiplier that every design uses: two products that share a factor."""

from typing import Any

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .family import family_of, is_ultraplus
from .pins import fitted, pin_by_pin

DSPS = {"ecp5": 28, "ice40": 8}  # in an ECP5 25F, and in an iCE40 UP5K
_ECP5_BITS = 18
_ICE40_BITS = 8


class Products(wiring.Component):
    """`p[k]` is `a * w[k]`, all unsigned, 3 clocks later. It runs free, one pair a clock.

    It is one MULT18X18D on an ECP5, and one SB_MAC16 on an iCE40 UltraPlus, with no logic beside
    it. With `in_logic`, and on other iCE40s, it is adders. For no known family it is two `*`.
    """

    latency = 3

    def __init__(self, a_bits: int, w_bits: int, in_logic: bool = False) -> None:
        if not (0 < a_bits <= 8 and 0 < w_bits <= 7 and a_bits + 2 * w_bits <= _ECP5_BITS):
            raise ValueError(f"factors of {a_bits} and {w_bits} bits do not fit one DSP")
        self.in_logic, self.p_bits = in_logic, a_bits + w_bits
        # Not an ArrayLayout: Yosys 0.71's ABC9 takes its wire "w[1]" for bit 1 of the wire "w".
        super().__init__(
            {"a": In(a_bits), "w": In(w_bits).array(2), "p": Out(self.p_bits).array(2)}
        )

    def elaborate(self, platform: Any) -> Module:
        m, family = Module(), family_of(platform)
        if family is None:
            products = self._generic(m)
        elif family == "ecp5" and not self.in_logic:
            products = self._mult18x18d(m)
        elif is_ultraplus(platform) and not self.in_logic:
            products = self._sb_mac16(m)
        else:
            products = self._adders(m)
        m.d.comb += Cat(self.p).eq(products)
        return m

    def _generic(self, m: Module) -> Value:
        a, w = _held(m, self.a, "factor"), _held(m, Cat(self.w), "weights")
        products = Cat(a * w.word_select(k, len(w) // 2) for k in range(2))
        return _held(m, _held(m, products, "early"), "products")

    def _adders(self, m: Module) -> Value:
        """The inputs may come from far, so they go straight into registers.

        That leaves two levels of adders, for four terms. So over 4 bits, a term covers 2 of them.
        """
        a, thrice = _held(m, self.a, "factor"), _held(m, self.a + (self.a.shift_left(1)), "thrice")
        span, products = 1 if len(self.w[0]) <= 4 else 2, []
        for weight in (_held(m, each, "weight") for each in self.w):
            terms = []
            for digit in (weight[at : at + span] for at in range(0, len(weight), span)):
                term = Mux(digit[0], a, 0)
                if len(digit) == 2:
                    term = Mux(digit[1], Mux(digit[0], thrice, a.shift_left(1)), term)
                terms.append((term, len(digit)))
            products.append(self._tree(m, terms))
        return Cat(products)

    def _tree(self, m: Module, terms: list[tuple[Value, int]]) -> Value:
        """Each term comes with how many of the weight's bits it covers, the lowest first."""
        for level in range(self.latency - 1):
            pairs, terms = [terms[at : at + 2] for at in range(0, len(terms), 2)], []
            for (total, bits), *others in pairs:
                for high, more in others:
                    total, bits = Cat(total[:bits], total[bits:] + high), bits + more
                terms.append((_held(m, total[: len(self.a) + bits], f"sum{level}"), bits))
        return fitted(terms[0][0], self.p_bits)

    def _mult18x18d(self, m: Module) -> Value:
        """The weights lie a product's width apart in one operand, so their products do not mix."""
        output = Signal(2 * _ECP5_BITS)
        m.submodules.dsp = Instance(
            "MULT18X18D",
            **{f"p_REG_{each}_CLK": "CLK0" for each in ("INPUTA", "INPUTB", "PIPELINE", "OUTPUT")},
            **{f"i_{pin}": Const(0) for pin in ("SIGNEDA", "SIGNEDB", "SOURCEA", "SOURCEB")},
            **pin_by_pin("i_A", self.a, _ECP5_BITS),
            **pin_by_pin("i_B", Cat(fitted(self.w[0], self.p_bits), self.w[1]), _ECP5_BITS),
            **pin_by_pin("i_C", Cat(), _ECP5_BITS),
            **pin_by_pin("o_P", output),
            i_CLK0=ClockSignal(),
            i_CE0=Const(1),
            i_RST0=Const(0),
        )
        return output[: 2 * self.p_bits]

    def _sb_mac16(self, m: Module) -> Value:
        """Two 8x8 multipliers. Each accumulator adds zero, to lend its register as the third.

        Yosys 0.71's `synth_ice40 -dsp` must not be used: it resets an instantiated DSP's mode.
        """
        output = Signal(4 * _ICE40_BITS)
        settings = {"p_MODE_8x8": Const(1), "p_A_REG": Const(1), "p_B_REG": Const(1)}
        low = ["AHOLD", "BHOLD", "CHOLD", "DHOLD", "CI", "ACCUMCI", "SIGNEXTIN"]
        for half in "TOP", "BOT":
            settings[f"p_{half}_8x8_MULT_REG"] = Const(1)
            settings[f"p_{half}ADDSUB_LOWERINPUT"] = Const(1, 2)  # the 8x8 product
            settings[f"p_{half}ADDSUB_UPPERINPUT"] = Const(1)  # C or D
            settings[f"p_{half}OUTPUT_SELECT"] = Const(1, 2)  # the accumulator's register
            low += [pin + half for pin in ("IRST", "ORST", "OLOAD", "ADDSUB", "OHOLD")]
        m.submodules.dsp = Instance(
            "SB_MAC16",
            **settings,
            **{f"i_{pin}": Const(0) for pin in low},
            i_CLK=ClockSignal(),
            i_CE=Const(1),
            i_A=fitted(self.a, _ICE40_BITS).replicate(2),
            i_B=Cat(fitted(weight, _ICE40_BITS) for weight in self.w),
            i_C=Const(0, 2 * _ICE40_BITS),
            i_D=Const(0, 2 * _ICE40_BITS),
            o_O=output,
        )
        return Cat(output.word_select(k, 2 * _ICE40_BITS)[: self.p_bits] for k in range(2))


def _held(m: Module, value: Value, name: str) -> Signal:
    register = Signal(len(value), name=name, reset_less=True)
    m.d.sync += register.eq(value)
    return register
