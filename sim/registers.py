"""A processor on a simulated circuit's control port."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from ..golden import region_registers as registers
from ..golden.stages.region import Region, region_of
from ..golden.tuning import WORD_BITS
from ..hdl.control.spi import CLOCKS_PER_BIT, COMMAND_BITS, WRITE
from ..support.errors import SkingateError
from .simulator import Columns

Play = Callable[[Columns], Columns]  # drives these pins for some clocks, and returns the outputs
_PATIENCE = 10_000


class Master(ABC):
    """Reads and writes whole words, by their index."""

    def __init__(self, play: Play) -> None:
        self._play = play

    @abstractmethod
    def write(self, index: int, word: int) -> None: ...

    @abstractmethod
    def read(self, index: int, count: int = 1) -> list[int]: ...

    def snapshot(self, fields: Sequence[str]) -> tuple[int, list[Region]]:
        """The number and the regions of the last whole frame."""
        self.write(registers.STATUS, 0)
        if all(self.read(registers.STATUS)[0] & registers.BUSY for _ in range(_PATIENCE)):
            raise SkingateError("the circuit does not take a snapshot")
        (frame, count), stride = self.read(registers.FRAME, 2), registers.words_per_region(fields)
        places, regions = [registers.PLACES[name] for name in fields], []
        for rank in range(count):
            words = self.read(registers.REGIONS + rank * stride, stride)
            bits = int.from_bytes(np.array(words, "<u4").tobytes(), "little")
            regions.append(region_of(*(bits >> at & (1 << size) - 1 for at, size in places)))
        return frame, regions


class AxiLiteMaster(Master):
    def write(self, index: int, word: int) -> None:
        self._access({"awaddr": 4 * index, "wdata": word, "wstrb": 15}, ("aw", "w"), "b")

    def read(self, index: int, count: int = 1) -> list[int]:
        return [self._access({"araddr": 4 * (index + at)}, ("ar",), "r") for at in range(count)]

    def _access(self, levels: dict[str, int], requests: tuple[str, ...], answer: str) -> int:
        levels |= {f"{each}valid": 1 for each in requests} | {f"{answer}ready": 1}
        for _ in range(_PATIENCE):
            seen = self._play({f"s_axil_{name}": np.array([v]) for name, v in levels.items()})
            if seen[f"s_axil_{answer}valid"][0]:
                return int(seen["s_axil_rdata"][0])
            for each in requests:
                levels[f"{each}valid"] &= not seen[f"s_axil_{each}ready"][0]
        raise SkingateError("the circuit does not answer on its AXI4-Lite port")


class SpiMaster(Master):
    def write(self, index: int, word: int) -> None:
        self.transfer(self._command(WRITE | 4 * index) + word.to_bytes(WORD_BITS // 8))

    def read(self, index: int, count: int = 1) -> list[int]:
        command = self._command(4 * index)
        answer = self.transfer(command + bytes(count * WORD_BITS // 8))
        return np.frombuffer(answer, ">u4", offset=len(command)).tolist()

    def transfer(self, sent: bytes) -> bytes:
        """At the fastest rate that the circuit takes. It returns as many bytes."""
        bits, half = np.unpackbits(np.frombuffer(sent, np.uint8)), CLOCKS_PER_BIT // 2
        sck = np.tile(np.array([0, 1], np.uint8).repeat(half), len(bits))
        pins = {"spi_sck": sck, "spi_mosi": bits.repeat(2 * half), "spi_cs_n": np.zeros_like(sck)}
        pins = {name: np.pad(column, (0, 2 * half)) for name, column in pins.items()}
        pins["spi_cs_n"][-half:] = 1
        return np.packbits(self._play(pins)["spi_miso"][half - 1 : len(sck) : 2 * half]).tobytes()

    @staticmethod
    def _command(command: int) -> bytes:
        return command.to_bytes(COMMAND_BITS // 8)
