"""The indexed matcher with a clock, for the profile. The plain one has no timing code at all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from time import perf_counter
from typing import Any

from experta import Fact, InitialFact, KnowledgeEngine, Rule
from experta.activation import Activation

from agent.engine.api import MatchingCost
from agent.engine.experta.compat import StockMatcher
from agent.engine.experta.matcher.codegen import linked_patterns
from agent.engine.experta.matcher.indexed import IndexedMatcher, Match
from agent.engine.experta.matcher.plan import Pattern
from rules.kit.facts import MinefieldVariables, Remaining

_SINGLE = (InitialFact, MinefieldVariables, Remaining)  # There is only one fact of each.


class TimedMatcher(IndexedMatcher):
    """Charges the time of each test and join to its rule. Rules share the cost of a shared test."""

    _is_timed = True

    def __init__(self, engine: KnowledgeEngine) -> None:
        self._seconds: dict[str, float] = defaultdict(float)
        self._tried: Counter[str] = Counter()
        super().__init__(engine)

    def costs(self) -> list[MatchingCost]:
        unlinked: Counter[str] = Counter()
        for plan in self._compiled.plans:
            many = sum(map(_has_many_facts, linked_patterns(plan)))
            unlinked[plan.rule.name] = max(unlinked[plan.rule.name], many)
        tried: dict[str, int | None] = {rule: self._tried[rule] for rule in unlinked}
        tried |= {branch.name: None for branch in self._compiled.unindexable}
        return [MatchingCost(r, self._seconds[r], tried[r], unlinked[r]) for r in tried]

    def _charge(self, rules: Sequence[str], began: float, tried: int = 0) -> None:
        share = (perf_counter() - began) / len(rules)
        for rule in rules:
            self._seconds[rule] += share
            self._tried[rule] += tried

    def _passes_gates(self, match: Match) -> bool:
        began = perf_counter()
        passes = super()._passes_gates(match)
        self._charge([match.rule.name], began)
        return passes

    def _rete_for(self, branches: list[Rule]) -> Any:
        return _ReteForEachRule(self.engine, branches, self._charge)


def _has_many_facts(linked: list[Pattern]) -> bool:
    """A pattern that binds nothing is taken for a control fact, of which there is only one."""
    return any(pattern.binds and pattern.template not in _SINGLE for pattern in linked)


class _ReteForEachRule:
    """Matches the rules that cannot be indexed, each in its own network, so each can be timed."""

    def __init__(
        self, engine: KnowledgeEngine, branches: list[Rule], charge: Callable[..., None]
    ) -> None:
        self._charge = charge
        self._networks = [
            (rule, StockMatcher(engine, list(own)))
            for rule, own in groupby(branches, key=lambda branch: branch.name)
        ]

    def reset(self) -> None:
        for _, network in self._networks:
            network.reset()

    def changes(
        self, adding: Sequence[Fact], deleting: Sequence[Fact]
    ) -> tuple[list[Activation], list[Activation]]:
        added, removed = [], []
        for rule, network in self._networks:
            began = perf_counter()
            more, fewer = network.changes(adding, deleting)
            self._charge([rule], began)
            added += more
            removed += fewer
        return added, removed
