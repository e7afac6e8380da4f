"""The rule language's parser: text in, a list of steps out. Nothing is executed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ...support.errors import InputError
from ..colour import CHANNELS

MAX_LENGTH = 4000
MAX_NESTING = 32

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

_FUNCTIONS = ("min", "max", "abs")
_TOKEN = re.compile(r"#.*|[0-9]+\.?[0-9]*|\.[0-9]+|\w+|[<>=!]=|&&|\|\||\*\*|//|\S")
_NUMBER = re.compile(r"\.?[0-9]")
# Signs as they come when a rule is pasted from a paper.
_TYPESET = {"≤": "<=", "≥": ">=", "≠": "!=", "\u2212": "-", "\u2013": "-", "\u00d7": "*", "·": "*"}
_INSTEAD = {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not", "=": "=="}


class RuleError(InputError):
    """A fault in a rule, shown under the text around it."""

    @classmethod
    def at(cls, text: str, place: int, cause: str) -> RuleError:
        before, after = text[:place].split("\n"), text[place:].split("\n")[0]
        line = f"line {len(before)}, " if "\n" in text else ""
        left = before[-1][-50:]
        shown = "".join(c if c.isprintable() else " " for c in left + after[:28])
        where = f"{line}column {len(before[-1]) + 1}"
        return cls(f"rule, {where}: {cause}\n  {shown}\n  {' ' * len(left)}^")


@dataclass(frozen=True)
class Step:
    """One operation on earlier steps, which `operands` gives by index.

    `op` is "number", a channel, a function, "if" (condition, then, else) or an operator.
    """

    op: str
    operands: tuple[int, ...] = ()
    number: Fraction = Fraction(0)
    is_condition: bool = False
    place: int = field(default=0, compare=False)


class _Token(NamedTuple):
    text: str
    place: int


class _Term(NamedTuple):
    step: int
    is_condition: bool
    place: int


def parse(text: str) -> tuple[Step, ...]:
    """The rule's steps, each after its operands and each only once. The last is the result."""
    if len(text) > MAX_LENGTH:
        raise RuleError(f"a rule may have {MAX_LENGTH:,} characters; this one has {len(text):,}")
    return _Parser(text).rule()


class _Parser:
    """Recursive descent, with Python's precedence: one method a level, loosest first."""

    def __init__(self, text: str) -> None:
        self.text = text
        found = (match for match in _TOKEN.finditer(text) if not match[0].startswith("#"))
        tokens = [_Token(_TYPESET.get(m[0], m[0].lower()), m.start()) for m in found]
        self.ahead = [_Token("", len(text.rstrip())), *reversed(tokens)]
        self.steps: dict[Step, int] = {}
        self.depth = 0

    def rule(self) -> tuple[Step, ...]:
        verdict = self.choice()
        if self.ahead[-1].text:
            raise self.unexpected("an operator or the end of the rule")
        self.require(verdict, condition=True)
        return tuple(self.steps)

    def choice(self) -> _Term:
        then = self.disjunction()
        if not (word := self.accept("if")):
            return then
        condition = self.require(self.disjunction(), condition=True)
        self.expect("else")
        otherwise = self.require(self.nested(self.choice), then.is_condition)
        chosen = self.emit(word, condition, then, otherwise, condition=then.is_condition)
        return chosen._replace(place=then.place)

    def disjunction(self) -> _Term:
        return self.series(("or",), self.conjunction, condition=True)

    def conjunction(self) -> _Term:
        return self.series(("and",), self.negation, condition=True)

    def negation(self) -> _Term:
        if word := self.accept("not"):
            operand = self.require(self.nested(self.negation), condition=True)
            return self.emit(word, operand, condition=True)
        return self.comparison()

    def comparison(self) -> _Term:
        sides, signs = [self.sum()], []
        while sign := self.accept(*COMPARISONS):
            signs.append(sign)
            sides.append(self.sum())
        if not signs:
            return sides[0]
        numbers = [self.require(side, condition=False) for side in sides]
        chain, *links = (
            self.emit(sign, left, right, condition=True)
            for sign, (left, right) in zip(signs, pairwise(numbers), strict=True)
        )
        for link in links:
            chain = self.emit(_Token("and", link.place), chain, link, condition=True)
        return chain

    def sum(self) -> _Term:
        return self.series(("+", "-"), self.product, condition=False)

    def product(self) -> _Term:
        return self.series(("*", "/"), self.signed, condition=False)

    def signed(self) -> _Term:
        if sign := self.accept("+", "-"):
            zero = self.emit(_Token("number", sign.place))
            return self.emit(sign, zero, self.require(self.nested(self.signed), condition=False))
        return self.atom()

    def atom(self) -> _Term:
        token = self.ahead[-1]
        if self.accept("("):
            inner = self.nested(self.choice)
            self.expect(")")
            return inner._replace(place=token.place)
        if self.accept(*CHANNELS):
            return self.emit(token)
        if self.accept(*_FUNCTIONS):
            return self.call(token)
        if _NUMBER.match(token.text):
            self.ahead.pop()
            return self.emit(_Token("number", token.place), number=Fraction(token.text))
        if token.text.isidentifier() and token.text not in ("and", "or", "not", "if", "else"):
            known = ", ".join(CHANNELS + _FUNCTIONS)
            raise self.error(token.place, f"unknown name {token.text[:20]!r}; there are {known}")
        raise self.unexpected("a number, a channel or '('")

    def call(self, name: _Token) -> _Term:
        self.expect("(")
        arguments = [self.nested(self.choice)]
        while self.accept(","):
            arguments.append(self.nested(self.choice))
        self.expect(")")
        if (len(arguments) == 1) != (name.text == "abs"):
            wanted = "one number" if name.text == "abs" else "two or more numbers"
            raise self.error(name.place, f"{name.text} takes {wanted}")
        return self.emit(name, *(self.require(each, condition=False) for each in arguments))

    def series(self, ops: tuple[str, ...], operand: Callable[[], _Term], condition: bool) -> _Term:
        left = operand()
        while op := self.accept(*ops):
            pair = self.require(left, condition), self.require(operand(), condition)
            left = self.emit(op, *pair, condition=condition)
        return left

    def nested(self, level: Callable[[], _Term]) -> _Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(self.ahead[-1].place, f"nested more than {MAX_NESTING} deep")
        term = level()
        self.depth -= 1
        return term

    def emit(
        self, op: _Token, *operands: _Term, condition: bool = False, number: Fraction = Fraction(0)
    ) -> _Term:
        step = Step(op.text, tuple(each.step for each in operands), number, condition, op.place)
        start = min([op.place, *(each.place for each in operands)])
        return _Term(self.steps.setdefault(step, len(self.steps)), condition, start)

    def require(self, term: _Term, condition: bool) -> _Term:
        if term.is_condition == condition:
            return term
        if self.ahead[-1].text in _INSTEAD:
            raise self.unexpected("an operator")
        if condition:
            raise self.error(term.place, "this is a number; a comparison is needed here")
        raise self.error(term.place, "this is a condition; a number is needed here")

    def accept(self, *texts: str) -> _Token | None:
        return self.ahead.pop() if self.ahead[-1].text in texts else None

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(repr(text))

    def unexpected(self, wanted: str) -> RuleError:
        text, place = self.ahead[-1]
        if text in _INSTEAD:
            return self.error(place, f"write {_INSTEAD[text]!r} instead of {text!r}")
        found = repr(text[:20]) if text else "the end of the rule"
        return self.error(place, f"expected {wanted}, found {found}")

    def error(self, place: int, cause: str) -> RuleError:
        return RuleError.at(self.text, place, cause)
