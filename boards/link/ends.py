# amaranth: UnusedElaboratable=no
"""What every design on the link has: the UART, and a session that HELLO resets."""

from typing import Any

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import wiring

from .. import wire
from .inbox import Inbox
from .outbox import Outbox
from .uart import Receiver, Transmitter

REQUEST_SLOTS = 2


class Ends:
    def __init__(self, clocks_per_bit: float) -> None:
        self._receiver = Receiver(clocks_per_bit)
        self._transmitter = Transmitter(clocks_per_bit)

    def add(
        self, m: Module, rx: Signal, tx: Signal, identity: wire.Identity, core: Any
    ) -> tuple[Module, Any, Any]:
        """Returns the session's module, which holds `core`, and its requests and replies."""
        m.submodules.receiver = receiver = self._receiver
        m.submodules.transmitter = transmitter = self._transmitter
        m.d.comb += [receiver.rx.eq(rx), tx.eq(transmitter.tx)]

        # HELLO spares the UART, where a byte cut short would misalign the host's receiver.
        session = Module()
        session.submodules.inbox = inbox = Inbox(identity.request_slots)
        session.submodules.core = core
        session.submodules.outbox = outbox = Outbox(identity)
        m.submodules.session = ResetInserter(inbox.hello)(session)
        wiring.connect(m, receiver.o, inbox.i)
        wiring.connect(m, inbox.news, outbox.news)
        wiring.connect(m, outbox.o, transmitter.i)
        return session, inbox.o, outbox.i
