"""The registers of a tunable circuit, and the values that make it a given pipeline."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from math import ceil, floor

from ..support.errors import InputError
from .colour import CHANNELS, Converter
from .ellipse import MATRIX_BITS, Ellipse
from .fingerprint import serialise
from .pipeline import Pipeline
from .rule import Rule
from .stages import Phase
from .table import Table

WORD_BITS = 32
CONTROL = 0  # bit 0 holds changes back; bit 1, read only, says that some are waiting
MOST_WORDS = 64
TABLE_START, TABLE_ENTRY = MOST_WORDS - 2, MOST_WORDS - 1  # write only, and only with a table
BOUND_BITS = 10
_WEIGHT_BITS = MATRIX_BITS - 2  # holds every ellipse whose half-axes are above 2
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Register:
    """A number at `word` and, if it is wider than a word, the next one: low half first."""

    name: str
    word: int
    bits: int
    signed: bool
    value: int
    about: str

    @property
    def word_count(self) -> int:
        return -(-self.bits // WORD_BITS)


@dataclass(frozen=True)
class Bound:
    """A step of a rule as `channel >= register`, or with `is_upper` as `channel <= register`."""

    channel: str
    is_upper: bool
    register: str


@dataclass
class Tuning:
    """Pipelines with one `fingerprint` share a circuit, and differ only in its registers."""

    registers: list[Register] = field(default_factory=list)
    bounds: dict[int, Bound] = field(default_factory=dict)  # by the rule's step
    table: Table | None = None
    fingerprint: str = ""

    @classmethod
    def of(cls, pipeline: Pipeline) -> Tuning:
        pipeline.require_circuit()
        tuning, engine = cls(), pipeline.engine
        if isinstance(engine, Rule):
            shape = tuning._add_bounds(engine)
            if thresholds_apart(pipeline):
                tuning._add_threshold(pipeline)
            elif tuning.bounds:
                shape += f" {pipeline.threshold == 0}"
            else:
                raise InputError(
                    "nothing to tune: the rule compares no channel with a plain number"
                )
        elif isinstance(engine, Converter):
            raise InputError("a converter has nothing to tune")
        elif pipeline.is_network:
            tuning._add_threshold(pipeline)  # its weights are built into its circuit
            shape = f"network {serialise(engine)}" + " previous frame" * pipeline.previous_frame
        else:
            tuning._add_threshold(pipeline)
            if isinstance(engine, Table):
                tuning.table, shape = engine, f"table {serialise(engine.axes)} {engine.score_bits}"
            else:
                assert isinstance(engine, Ellipse)
                tuning._add_ellipse(engine)
                shape = f"ellipse {serialise(engine.luma)}"
        for part in (each for each in pipeline.parts if each.phase is not Phase.THRESHOLD):
            is_live = part.follows_threshold and tuning.has_threshold
            shape += f" {part.without_threshold if is_live else part}"
        tuning.fingerprint = _hash(f"tunable {shape} {engine.standard} {pipeline.input}")
        return tuning

    @property
    def has_threshold(self) -> bool:
        return any(each.name == "threshold" for each in self.registers)

    def words(self) -> dict[int, int]:
        """What to write, by word index. A table's entries then go to TABLE_ENTRY, in order."""
        start = {TABLE_START: 0} if self.table else {}
        return start | {
            each.word + at: (each.value >> at * WORD_BITS) % (1 << WORD_BITS)
            for each in self.registers
            for at in range(each.word_count)
        }

    def _add(self, name: str, bits: int, signed: bool, value: int, about: str) -> None:
        word = CONTROL + 1 + sum(each.word_count for each in self.registers)
        if word >= MOST_WORDS:
            raise InputError(f"a tunable rule may have {MOST_WORDS - 1} bounds")
        self.registers.append(Register(name, word, bits, signed, value, about))

    def _add_threshold(self, pipeline: Pipeline) -> None:
        self._add("threshold", 8, False, pipeline.threshold, "skin is score >= this")

    def _add_bounds(self, rule: Rule) -> str:
        """A register for each comparison of a channel with a number. Returns the rule's shape."""
        shapes: list[str] = []
        seen: Counter[str] = Counter()
        for index, step in enumerate(rule.steps):
            sides, op = [rule.steps[each] for each in step.operands], step.op
            if op in _MIRRORED and sides[0].op == "number":
                sides, op = sides[::-1], _MIRRORED[op]
            if op not in _MIRRORED or sides[0].op not in CHANNELS or sides[1].op != "number":
                shapes.append(
                    _hash(f"{step.op} {step.number} {[shapes[i] for i in step.operands]}")
                )
                continue
            channel, number, is_upper = sides[0].op, sides[1].number, op.startswith("<")
            whole = {"<": ceil(number) - 1, "<=": floor(number), ">": floor(number) + 1}
            kind = f"{channel}_{'max' if is_upper else 'min'}"
            seen[kind] += 1
            name = kind if seen[kind] == 1 else f"{kind}{seen[kind]}"
            about = f"the test is {channel} {'<=' if is_upper else '>='} this"
            self._add(name, BOUND_BITS, True, min(whole.get(op, ceil(number)), 256), about)
            self.bounds[index] = Bound(channel, is_upper, name)
            shapes.append(name)
        return shapes[-1]

    def _add_ellipse(self, ellipse: Ellipse) -> None:
        """The distance as a polynomial in Cb and Cr, so that every product has an 8-bit factor."""
        (a, b, c), (x, y) = ellipse.matrix, ellipse.centre
        if max(a, c) >> _WEIGHT_BITS:
            raise InputError("a tunable ellipse needs half-axes above 2")
        bits = _WEIGHT_BITS
        self._add("a", bits, False, a, "A[Cb][Cb], in units of 2^-24")
        self._add("b", bits + 1, True, b, "A[Cb][Cr], in units of 2^-24")
        self._add("c", bits, False, c, "A[Cr][Cr], in units of 2^-24")
        self._add("d", bits + 18, True, -a * x - b * y, "-(A centre)[Cb], in units of 2^-32")
        self._add("e", bits + 18, True, -b * x - c * y, "-(A centre)[Cr], in units of 2^-32")
        constant = a * x * x + 2 * b * x * y + c * y * y
        self._add("f", bits + 34, False, constant, "centre' A centre, in units of 2^-40")


def thresholds_apart(pipeline: Pipeline) -> bool:
    """Whether the threshold is a step of its own. Otherwise the engine has a cheaper way."""
    return pipeline.is_network or any(stage.phase is Phase.SCORE for stage in pipeline.stages)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
