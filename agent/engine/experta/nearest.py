"""How far a rule's conditions get, and the partial match that came nearest to going on."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial as given
from itertools import islice
from typing import Any, NamedTuple

from experta import AND, EXISTS, NOT, OR, TEST, Fact
from experta.fieldconstraint import FieldConstraint

from agent.engine.api import Condition, Matching, Miss
from agent.engine.experta.clauses import Clause, clauses_of, spelt
from agent.engine.experta.partial import (
    ABSENT,
    Fit,
    Memory,
    Partial,
    satisfies,
    slots_of,
    value_in,
)
from agent.engine.experta.written import Written
from rules.kit.facts import Group, MineSquare

_MOST_COMPARED = 50_000


class _Near(NamedTuple):
    partial: Partial  # with the fact that nearly fits
    failures: int
    gap: float
    explain: Callable[[], Miss]  # but for its facts


def matching(rule: Written, facts: Iterable[Fact], about: Collection[int] | None) -> Matching:
    """Raises TooMany, and whatever the rule's own tests raise."""
    memory, alive, parts = Memory(facts), [Partial()], rule.parts
    on_squares = [index for index, part in enumerate(parts) if _takes_square(part.element)]
    conditions, miss = [], None
    for index, part in enumerate(parts):
        before, alive = alive, memory.after(part.element, alive)
        narrows = about is not None and [index] == on_squares[-1:]
        if narrows:
            alive = [each for each in alive if _holds_one(each, about)]
        if before and not alive:
            miss = _Search(memory, parts[index + 1 :], about).nearest(part, before, narrows)
        conditions.append(Condition(part.text, part.line, len(alive)))
    return Matching(tuple(conditions), tuple(map(_numbers, alive)), miss, rule.source.name)


def _takes_square(element: Any) -> bool:
    if isinstance(element, (AND, OR)):
        return any(map(_takes_square, element))
    return isinstance(element, (MineSquare, Group))


def _holds_one(partial: Partial, about: Collection[int] | None) -> bool:
    return about is None or any(fact.__factid__ in about for fact in partial.facts)


def _numbers(partial: Partial) -> tuple[int, ...]:
    return tuple([fact.__factid__ for fact in partial.facts])


class _Search:
    def __init__(self, memory: Memory, later: Sequence[Written], about: Collection[int] | None):
        self._memory, self._about = memory, about
        self._later = [part for part in later if isinstance(part.element, TEST)]
        self._clauses: dict[int, list[Clause]] = {}

    def nearest(self, condition: Written, partials: list[Partial], narrows: bool) -> Miss:
        partials = sorted(partials, key=self._dullness)
        nears: Iterable[_Near] = (n for each in partials for n in self._misses(condition, each))
        if narrows:
            nears = (near for near in nears if _holds_one(near.partial, self._about))
        best = min(islice(nears, _MOST_COMPARED), key=self._distance, default=None)
        if best is None:
            return Miss((), condition.text, condition.line, (), "no fact on that square fits")
        return best.explain()._replace(facts=_numbers(best.partial))

    def _dullness(self, partial: Partial) -> tuple[bool, int, int]:
        """A square with no unknown around it, or one taken twice, is seldom the one meant."""
        facts = partial.facts
        spent = sum(type(fact) is MineSquare and not fact.unknowns for fact in facts)
        return not _holds_one(partial, self._about), len(facts) - len(set(map(id, facts))), spent

    def _distance(self, near: _Near) -> tuple[float, ...]:
        elsewhere, repeats, spent = self._dullness(near.partial)
        later = sum(len(self._failed(test, near.partial)) for test in self._later)
        return elsewhere, repeats, near.failures + later, spent, near.failures, near.gap

    def _misses(self, condition: Written, partial: Partial) -> Iterator[_Near]:
        element, memory, parts = condition.element, self._memory, condition.parts
        whole = given(Miss, (), condition.text, condition.line, ())
        if isinstance(element, Fact):
            yield from self._of_pattern(condition, partial)
        elif isinstance(element, TEST):
            yield self._of_test(condition, partial)
        elif isinstance(element, OR):
            for way in parts:
                yield from self._misses(way, partial)
        elif isinstance(element, AND):
            alive = [partial]
            for inner in parts:
                before, alive = alive, memory.after(inner.element, alive)
                for each in () if alive else before:
                    yield from self._misses(inner, each)
        elif isinstance(element, EXISTS):
            yield from self._misses(parts[0], Partial(partial.facts))
        elif isinstance(element, NOT):
            found = [*memory.after(element[0], [partial]), partial][0]
            names = " and ".join(map(spelt, found.facts[len(partial.facts) :])) or "a fact"
            yield _Near(found, 1, 0, given(whole, f"it forbids {names}, which is there"))
        else:
            odd = memory.exceptions(element)[0].facts
            remark = f"it is not so of {' and '.join(map(spelt, odd))}"
            yield _Near(Partial(partial.facts + odd, partial.values), 1, 0, given(whole, remark))

    def _failed(self, test: Written, partial: Partial) -> list[Clause]:
        if id(test) not in self._clauses:
            self._clauses[id(test)] = clauses_of(test)
        arguments = self._memory.arguments(test.element[0], partial.values)
        return [clause for clause in self._clauses[id(test)] if not clause.holds(arguments)]

    def _of_test(self, test: Written, partial: Partial) -> _Near:
        failed = self._failed(test, partial)
        arguments = self._memory.arguments(test.element[0], partial.values)
        if not failed:  # it answers otherwise each time it is asked
            return _Near(partial, 1, 0, given(Miss, (), test.text, test.line))
        first = failed[0]

        def explain() -> Miss:
            unbound = [n for n in arguments if n not in partial.values and n in first.text]
            remark = f"no condition before it binds {unbound[0]}" if unbound else ""
            return Miss((), first.text, first.line, first.values(arguments), remark)

        return _Near(partial, len(failed), first.gap(arguments), explain)

    def _of_pattern(self, written: Written, partial: Partial) -> Iterator[_Near]:
        pattern = written.element
        facts = self._memory.by_template.get(type(pattern), [])
        if not facts:
            remark = f"there is no {type(pattern).__name__} fact"
            yield _Near(partial, len(pattern), 0, given(_miss, written, None, (), remark))
        for fact in sorted(facts, key=lambda fact: self._dullness(Partial((fact,)))):
            if near := _against(written, fact, partial):
                yield near


def _against(written: Written, fact: Fact, partial: Partial) -> _Near | None:
    """None if the fact fits."""
    pattern, values = written.element, dict(partial.values)
    failed: list[tuple[Any, Any, dict[str, Any]]] = []  # slot, its value, what that clashes with
    for slot, constraint in slots_of(pattern):
        fit, value, passed = Fit(fact, {}, []), value_in(fact, slot), False
        with suppress(Exception):
            passed = satisfies(value, constraint, fit)
        if not passed or not fit.agrees(values):
            names = [*fit.equal, *dict(fit.unequal)]
            failed.append((slot, value, {name: values[name] for name in names if name in values}))
        values = {**fit.equal, **values}
    name = pattern.__bind__ or pattern
    taken = values.setdefault(name, fact)
    longer = Partial((*partial.facts, fact), values)
    if not failed:
        who = pattern.__bind__ or "an equal pattern before it"
        explain = given(_miss, written, None, (), f"{who} is {spelt(taken)} already")
        return None if taken is fact else _Near(longer, 1, 0, explain)
    slot, value, clashes = failed[0]
    if value is ABSENT:
        remark = f"{spelt(fact)} has no slot {slot}"
        return _Near(longer, len(failed), 0, given(_miss, written, slot, (), remark))
    wanted = [*clashes.values(), pattern[slot]][0]
    numeric = not isinstance(wanted, FieldConstraint) and {type(value), type(wanted)} == {int}
    shown = [(f"slot {slot}" if isinstance(slot, int) else slot, value), *clashes.items()]
    gap = abs(value - wanted) if numeric else 0
    return _Near(longer, len(failed), gap, given(_miss, written, slot, shown, ""))


def _miss(pattern: Written, slot: Any, shown: Sequence[tuple[str, Any]], remark: str) -> Miss:
    text, line = (pattern.text, pattern.line) if slot is None else pattern.slot(slot)
    return Miss((), text, line, tuple((name, spelt(value)) for name, value in shown), remark)
