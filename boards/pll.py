"""Each family's PLL: solving for its dividers, and placing it."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, ClassVar, Self

from amaranth import Const, Instance, Module, Signal
from amaranth.hdl import IOValue

from ..support.errors import InputError


@dataclass(frozen=True)
class Pll:
    """A setting of the three dividers: of the reference, the feedback and the output.

    The output clocks `sync`. `more_mhz` gives further domains, each divided from the same VCO.
    """

    input_mhz: float
    reference: int
    feedback: int
    output: int
    more_mhz: Mapping[str, float] = field(default_factory=dict)

    PFD_MHZ: ClassVar[tuple[float, float]]
    VCO_MHZ: ClassVar[tuple[float, float]]
    OUTPUT_MHZ: ClassVar[tuple[float, float]]
    MORE_OUTPUTS: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def solve(cls, input_mhz: float, least_mhz: float, **more_mhz: float) -> Self:
        """The slowest clock of at least `least_mhz`, with the least jitter: a fast phase detector
        first, then an oscillator in the middle of its range. `more_mhz` are met exactly."""
        options = (cls(input_mhz, *dividers, more_mhz) for dividers in cls._dividers(input_mhz))
        best = min(
            (each for each in options if each.mhz >= least_mhz and each.is_legal),
            key=lambda each: (each.mhz, each.reference, abs(2 * each.vco_mhz - sum(cls.VCO_MHZ))),
            default=None,
        )
        if best is None:
            rates = " and ".join(f"{mhz:g}" for mhz in (least_mhz, *more_mhz.values()))
            raise InputError(f"the PLL cannot make {rates} MHz from {input_mhz:g} MHz")
        return best

    @property
    def is_legal(self) -> bool:
        rates = self.pfd_mhz, self.vco_mhz, self.mhz
        limits = self.PFD_MHZ, self.VCO_MHZ, self.OUTPUT_MHZ
        return (
            all(low <= mhz <= high for mhz, (low, high) in zip(rates, limits, strict=True))
            and len(self.more_mhz) <= len(self.MORE_OUTPUTS)
            and all(self.vco_mhz % mhz == 0 for mhz in self.more_mhz.values())
        )

    @property
    def clocks_mhz(self) -> dict[str, float]:
        return {"sync": self.mhz, **self.more_mhz}

    @property
    def pfd_mhz(self) -> float:
        return self.input_mhz / self.reference

    @property
    def vco_mhz(self) -> float:
        return self.mhz * self.output

    @property
    def mhz(self) -> float:
        raise NotImplementedError

    @classmethod
    def _dividers(cls, input_mhz: float) -> Iterator[tuple[int, int, int]]:
        raise NotImplementedError

    def place(
        self, m: Module, source: Signal | IOValue, clocks: Sequence[Signal], locked: Signal
    ) -> None:
        """Drive `clocks`, ordered as `clocks_mhz`, and `locked` from an oscillator or its pad."""
        raise NotImplementedError


class Ice40Pll(Pll):
    """With simple feedback, taken before the output divider."""

    PFD_MHZ, VCO_MHZ, OUTPUT_MHZ = (10, 133), (533, 1066), (16, 275)
    _FILTER_STEPS_MHZ = (17, 26, 44, 66, 101)  # where icepll moves to the next loop filter

    @property
    def mhz(self) -> float:
        return self.input_mhz * self.feedback / (self.reference * self.output)

    @classmethod
    def _dividers(cls, input_mhz: float) -> Iterator[tuple[int, int, int]]:
        return product(range(1, 17), range(1, 129), (2, 4, 8, 16, 32, 64))

    @property
    def parameters(self) -> dict[str, int]:
        return {
            "DIVR": self.reference - 1,
            "DIVF": self.feedback - 1,
            "DIVQ": self.output.bit_length() - 1,
            "FILTER_RANGE": 1 + bisect_right(self._FILTER_STEPS_MHZ, self.pfd_mhz),
        }

    def place(
        self, m: Module, source: Signal | IOValue, clocks: Sequence[Signal], locked: Signal
    ) -> None:
        is_pad = isinstance(source, IOValue)
        m.submodules.pll = Instance(
            "SB_PLL40_PAD" if is_pad else "SB_PLL40_CORE",
            p_FEEDBACK_PATH="SIMPLE",
            **{f"p_{name}": value for name, value in self.parameters.items()},
            **{"i_PACKAGEPIN" if is_pad else "i_REFERENCECLK": source},
            i_RESETB=1,
            i_BYPASS=0,
            o_PLLOUTGLOBAL=clocks[0],
            o_LOCK=locked,
        )


class Ecp5Pll(Pll):
    """With feedback from its own output, CLKOP."""

    PFD_MHZ, VCO_MHZ, OUTPUT_MHZ = (10, 400), (400, 800), (3.125, 400)
    MORE_OUTPUTS = "CLKOS", "CLKOS2", "CLKOS3"

    @property
    def mhz(self) -> float:
        return self.input_mhz * self.feedback / self.reference

    @classmethod
    def _dividers(cls, input_mhz: float) -> Iterator[tuple[int, int, int]]:
        references = range(1, min(int(input_mhz / cls.PFD_MHZ[0]), 128) + 1)
        return product(references, range(1, 81), range(1, 129))

    def place(
        self, m: Module, source: Signal | IOValue, clocks: Sequence[Signal], locked: Signal
    ) -> None:
        more: dict[str, Any] = {}
        for name, mhz, clock in zip(
            self.MORE_OUTPUTS, self.more_mhz.values(), clocks[1:], strict=False
        ):
            divider = round(self.vco_mhz / mhz)
            more |= {f"p_{name}_DIV": divider, f"p_{name}_CPHASE": divider - 1}
            more |= {f"p_{name}_ENABLE": "ENABLED", f"o_{name}": clock}
        m.submodules.pll = Instance(
            "EHXPLLL",
            # The loop filter is the one that ecppll writes.
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_CLKI_DIV=self.reference,
            p_CLKFB_DIV=self.feedback,
            p_CLKOP_DIV=self.output,
            p_CLKOP_CPHASE=self.output - 1,
            p_CLKOP_ENABLE="ENABLED",
            p_FEEDBK_PATH="CLKOP",
            i_CLKI=source,
            i_CLKFB=clocks[0],
            i_RST=0,
            i_STDBY=0,
            o_CLKOP=clocks[0],
            o_LOCK=locked,
            **more,
        )


class GowinPll(Pll):
    """The rPLL, with internal feedback from its output, within a GW1N-9 C6's limits."""

    PFD_MHZ, VCO_MHZ, OUTPUT_MHZ = (3, 400), (400, 1200), (3.125, 600)

    @property
    def mhz(self) -> float:
        return self.input_mhz * self.feedback / self.reference

    @classmethod
    def _dividers(cls, input_mhz: float) -> Iterator[tuple[int, int, int]]:
        return product(range(1, 65), range(1, 65), (2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128))

    def place(
        self, m: Module, source: Signal | IOValue, clocks: Sequence[Signal], locked: Signal
    ) -> None:
        unused = {"RESET": 1, "RESET_P": 1, "CLKFB": 1, "PSDA": 4, "DUTYDA": 4, "FDLY": 4}
        unused |= dict.fromkeys(("FBDSEL", "IDSEL", "ODSEL"), 6)
        m.submodules.pll = Instance(
            "rPLL",
            p_FCLKIN=f"{self.input_mhz:g}",
            p_IDIV_SEL=self.reference - 1,
            p_FBDIV_SEL=self.feedback - 1,
            p_ODIV_SEL=self.output,
            **{f"i_{name}": Const(0, width) for name, width in unused.items()},
            i_CLKIN=source,
            o_CLKOUT=clocks[0],
            o_LOCK=locked,
        )
