# amaranth: UnusedElaboratable=no
"""The outermost level of a design: clocks, resets and pins."""

from typing import Any

from amaranth import ClockDomain, Elaboratable, Instance, Module, Signal, Value
from amaranth.hdl import IOValue
from amaranth.lib import cdc, io

from .board import HFOSC, Board
from .pins import attach_pull_ups, request
from .pll import Ice40Pll, Pll


class Chip(Elaboratable):
    """`design` in the domains of `pll`, each held in reset until the PLL has locked.

    The design's `rx` and `tx`, if it has them, go to the board's UART. If it has other pins, its
    `attach(m, platform, board)` connects them.
    """

    def __init__(self, design: Any, board: Board, pll: Pll) -> None:
        self._design, self._board, self._pll = design, board, pll

    def elaborate(self, platform: Any) -> Module:
        m, locked = Module(), Signal()
        domains = [ClockDomain(name) for name in self._pll.clocks_mhz]
        m.domains += domains
        self._pll.place(m, self._oscillator(m, platform), [each.clk for each in domains], locked)
        for domain in domains:
            m.submodules["reset" if domain.name == "sync" else f"{domain.name}_reset"] = (
                cdc.FFSynchronizer(~locked, domain.rst, o_domain=domain.name, init=1, stages=3)
            )

        design = self._design
        if hasattr(design, "rx"):
            uart = request(platform, self._board, "uart")
            m.submodules.rx = rx = io.Buffer("i", uart.rx)
            m.submodules.tx = tx = io.Buffer("o", uart.tx)
            m.d.comb += [design.rx.eq(rx.i), tx.o.eq(design.tx)]
        m.submodules.design = design
        if hasattr(design, "attach"):
            design.attach(m, platform, self._board)
        attach_pull_ups(m, platform, self._board)
        return m

    def _oscillator(self, m: Module, platform: Any) -> Signal | IOValue:
        if platform.default_clk == HFOSC:
            clock, divider = Signal(), f"0b{platform.hfosc_div:02b}"
            m.submodules.oscillator = Instance(
                HFOSC, p_CLKHF_DIV=divider, i_CLKHFPU=1, i_CLKHFEN=1, o_CLKHF=clock
            )
            return clock
        port = request(platform, self._board, platform.default_clk)
        # An iCE40's PLL takes over the input buffer of its own pad.
        if self._board.pll_pad and isinstance(self._pll, Ice40Pll):
            return port.io
        m.submodules.oscillator = buffer = io.Buffer("i", port)
        return buffer.i


def attach_leds(m: Module, platform: Any, name: str, leds: Value) -> None:
    """Each bit of `leds` lights the board's resource of that `name` and its number."""
    for at, lit in enumerate(leds):
        m.submodules[f"{name}{at}"] = buffer = io.Buffer("o", platform.request(name, at, dir="-"))
        m.d.comb += buffer.o.eq(lit)
