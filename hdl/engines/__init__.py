"""Which circuit gives each output field, for each engine."""

from dataclasses import dataclass

from ...golden import Ellipse, Pipeline, Rule, Table
from ...golden.tuning import Tuning
from ..datapath import Node, Sum, any_of, at_least, constant, settled
from ..tuning.registers import Registers
from .colour import Colour
from .ellipse import ellipse_mask, ellipse_score
from .rule import rule_holds
from .table import table_mask, table_score
from .tunable_ellipse import tunable_mask, tunable_score


@dataclass(frozen=True)
class Classifier:
    """Builds the datapath node of each output field from a pixel's `Colour`.

    With a `tuning`, `registers` take the place of the pipeline's constants.
    """

    pipeline: Pipeline
    tuning: Tuning | None
    registers: Registers | None

    @property
    def settings(self) -> dict[str, Node]:
        return self.registers.settings if self.registers else {}

    def field(self, name: str, colour: Colour) -> Node:
        if name == "skin":
            return settled(self._skin(colour))
        return (self._score(colour) if name == "score" else colour[name]).node()

    def _skin(self, colour: Colour) -> Node:
        engine, threshold = self.pipeline.engine, self.pipeline.threshold
        if isinstance(engine, Rule):
            return any_of(self._holds(engine, colour), constant(int(threshold == 0)))
        if isinstance(engine, Ellipse) and self.tuning:
            return tunable_mask(engine, colour, self.settings)
        if isinstance(engine, Ellipse):
            return ellipse_mask(engine, colour, threshold)
        if isinstance(engine, Table) and not self.tuning:
            return table_mask(engine, colour, threshold)
        return at_least(self._score(colour), Sum.of(self.settings.get("threshold", threshold)))

    def _score(self, colour: Colour) -> Sum:
        match self.pipeline.engine:
            case Rule() as rule:
                return Sum.of(settled(self._holds(rule, colour))) * 255
            case Ellipse() as ellipse if self.tuning:
                return tunable_score(ellipse, colour, self.settings)
            case Ellipse() as ellipse:
                return ellipse_score(ellipse, colour)
            case Table() as table:
                loader = self.registers.loader if self.registers else None
                return Sum.of(table_score(table, colour, loader, self.settings.get("bank")))
        raise AssertionError("a converter has no score")

    def _holds(self, rule: Rule, colour: Colour) -> Node:
        tests = {}
        for step, bound in (self.tuning.bounds if self.tuning else {}).items():
            channel, limit = colour[bound.channel], Sum.of(self.settings[bound.register])
            tests[step] = at_least(limit, channel) if bound.is_upper else at_least(channel, limit)
        return rule_holds(rule, colour, tests)
