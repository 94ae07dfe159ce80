"""Puts off compiling the branches of a rule that has many.

Each OR multiplies the branches of a rule, and most of them may never match. So such a branch
stays dormant until each of its patterns has accepted a fact.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from experta import Fact

from agent.engine.experta.compat import FactMaker
from agent.engine.experta.matcher.codegen import (
    JoinFactory,
    compile_joins,
    compile_pattern,
    shapes_of,
)
from agent.engine.experta.matcher.plan import Plan

_MOST_BRANCHES = 8  # A rule with no more than this many is compiled at once.


def compile_level(plans: Sequence[Plan], timed: bool) -> JoinFactory:
    """Return the same as `compile_joins`, with the branches of large rules dormant."""
    branches = Counter(plan.rule.name for plan in plans)
    if not (large := [plan for plan in plans if branches[plan.rule.name] > _MOST_BRANCHES]):
        return compile_joins(plans, timed)
    small = [plan for plan in plans if branches[plan.rule.name] <= _MOST_BRANCHES]
    level = _Level(small, large, timed)
    return lambda *callbacks: _WakingJoins(level, callbacks).take


class _Level:
    """The part that many engines share. Each dormant plan is known by its index in `plans`."""

    def __init__(self, small: Sequence[Plan], plans: Sequence[Plan], timed: bool) -> None:
        self.plans, self._timed = plans, timed
        self.awake = [compile_joins(small, timed)] if small else []
        self.compile = lru_cache(maxsize=256)(self._compile)
        places = [(index, pattern) for index, plan in enumerate(plans) for pattern in plan.patterns]
        # For each shape of pattern: its test, and the plans that wait for a fact that passes it.
        shapes: dict[object, tuple[Callable[[Fact], bool], list[int]]] = {}
        for (index, pattern), shape in zip(places, shapes_of(each for _, each in places)):
            if shape not in shapes:
                shapes[shape] = compile_pattern(pattern), []
            shapes[shape][1].append(index)
        self.shapes = list(shapes.values())

    def _compile(self, woken: tuple[int, ...]) -> JoinFactory:
        return compile_joins([self.plans[index] for index in woken], self._timed)


class _WakingJoins:
    """The joins of one engine. Plans that wake together get their own function and memories."""

    def __init__(self, level: _Level, callbacks: tuple[Any, ...]) -> None:
        self._level, self._callbacks, self._get = level, callbacks, callbacks[0]
        self._unmet = level.shapes
        self._missing = [len(plan.patterns) for plan in level.plans]
        self._seen: list[int] = []
        # Each function that joins, with the numbers of the facts that it has yet to see.
        self._joins = [(factory(*callbacks), list[int]()) for factory in level.awake]

    def take(self, numbers: list[int], make: FactMaker, found: list[Any], *limits: Any) -> None:
        facts = {n: fact for n in numbers if (fact := self._get(n) or make(n))}
        numbers.clear()
        for _, unseen in self._joins:
            unseen += facts
        if facts and self._unmet:
            self._seen += facts
            self._wake(list(facts.values()))
        for take, unseen in self._joins:
            # Each must go on to its own first match, as that may be the newest.
            own: list[Any] = []
            take(unseen, make, own, *limits)
            found += own

    def _wake(self, facts: list[Fact]) -> None:
        woken, unmet = [], []
        for accepts, waiting in self._unmet:
            if not any(map(accepts, facts)):
                unmet.append((accepts, waiting))
                continue
            for index in waiting:
                self._missing[index] -= 1
                if not self._missing[index]:
                    woken.append(index)
        self._unmet = unmet
        if woken:
            self._seen = list(filter(self._get, self._seen))
            factory = self._level.compile(tuple(sorted(woken)))
            self._joins.append((factory(*self._callbacks), self._seen[:]))
