"""Turns a rule's conditions into a plan: the patterns to join, the tests, and the gates."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from experta import EXISTS, NOT, TEST, Fact, InitialFact, L, P, Rule, W
from experta.fieldconstraint import ANDFC, NOTFC, ORFC, FieldConstraint

from rules.kit import facts

Slot = str | int | None  # None stands for the whole fact.

_MOST_PATTERNS = 15  # Each becomes a loop, and Python allows only 20 nested blocks.

_USUAL_NAMES: dict[str, object] = {"len": len, "length": len, "bool": bool, "set": set}
_USUAL_NAMES |= {name: getattr(facts, name) for name in ("EMPTY_SQUARE", "FLAGGED_MINE", "UNKNOWN")}


class Unindexable(Exception):
    """The rule has a condition that only stock Rete can match."""


@dataclass
class Pattern:
    """One pattern of a rule.

    `checks` need no other fact. `binds` gives the slot of each variable. `repeats` are pairs of
    slots that hold the same variable, and `differs` are the slots that say `~MATCH.name`.
    """

    template: type[Fact]
    checks: list[tuple[Slot, FieldConstraint]] = field(default_factory=list)
    binds: dict[str, Slot] = field(default_factory=dict)
    repeats: list[tuple[Slot, Slot]] = field(default_factory=list)
    differs: list[tuple[Slot, str]] = field(default_factory=list)


class Test(NamedTuple):
    """The function of a `TEST`, and the variables that it takes."""

    function: Callable[..., Any]
    names: tuple[str, ...]

    @property
    def by_name(self) -> bool:
        """Whether the arguments must be passed by name, which is slower than by position."""
        code = self.function.__code__ if isinstance(self.function, FunctionType) else None
        return not code or code.co_varnames[: code.co_argcount] != self.names

    def passes(self, context: Mapping[str, Any]) -> bool:
        return bool(self.function(**{name: context[name] for name in self.names}))


class Gate(NamedTuple):
    """A NOT or an EXISTS, which lets a match through or holds it back as facts change.

    `wanted` is True for EXISTS. `keys` are the variables that it shares with earlier patterns.
    """

    pattern: Pattern
    wanted: bool
    keys: tuple[str, ...]


@dataclass
class Plan:
    """How to match one branch of a rule.

    First `patterns` are joined, under `tests`. Each result must then pass the checks in `later`,
    which are the rule's first gate and all the gates and tests after it.
    """

    rule: Rule
    salience: int
    rank: int
    patterns: list[Pattern] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    later: list[Gate | Test] = field(default_factory=list)

    @cached_property
    def gates(self) -> list[Gate]:
        return [check for check in self.later if isinstance(check, Gate)]

    @property
    def all_patterns(self) -> list[Pattern]:
        return self.patterns + [gate.pattern for gate in self.gates]

    def may_accept(self, pattern: Pattern, cases: Sequence[Mapping[Slot, object]]) -> bool:
        """Return False if no fact that has the values of one of the cases can match the pattern.

        Every case fills the same few slots. A check is tried only if it needs no other slot, and
        is sure to give the same answer at any time.
        """
        binds = {name: slot for name, slot in pattern.binds.items() if slot in cases[0]}
        checks = [(slot, term) for slot, term in pattern.checks if slot in cases[0]]
        try:
            for slot, term in checks:
                if isinstance(term, L):
                    cases = [case for case in cases if term.value == case[slot]]
                elif isinstance(term, P) and _is_pure(term.match):
                    cases = [case for case in cases if term.match(case[slot])]
            for test in self.tests:
                if binds.keys() >= set(test.names) and _is_pure(test.function):
                    slots = [binds[name] for name in test.names]
                    tried = {tuple([case[slot] for slot in slots]) for case in cases}
                    if not any(test.passes(dict(zip(test.names, each))) for each in tried):
                        return False
        except Exception:
            return True  # The error belongs to the time when a real fact is matched.
        return bool(cases)


def _is_pure(function: Any) -> bool:
    """Return True if a function reads nothing but its arguments and the usual names."""
    if not isinstance(function, FunctionType):
        return function is bool or function is len
    code, seen = function.__code__, function.__globals__
    if code.co_freevars or function.__defaults__ or CodeType in map(type, code.co_consts):
        return False
    return all(
        name in _USUAL_NAMES and seen.get(name, _USUAL_NAMES[name]) is _USUAL_NAMES[name]
        for name in code.co_names
    )


def plan_of(rule: Rule) -> Plan:
    """Return the plan for a rule that has no OR, or raise Unindexable."""
    plan = Plan(rule, rule.salience, rule.rank)
    bound: set[str] = set()
    _refuse_equal_patterns(rule)
    for element in rule:
        if isinstance(element, Fact):
            plan.patterns.append(_pattern(element, bound))
            bound.update(plan.patterns[-1].binds)
        elif isinstance(element, TEST) and plan.patterns:
            parameters = inspect.signature(element[0]).parameters
            if not bound.issuperset(parameters):
                raise Unindexable
            test = Test(element[0], tuple(parameters))
            if plan.later:
                plan.later.append(test)
            else:
                plan.tests.append(test)
        elif isinstance(element, NOT) and plan.patterns:
            pattern = _pattern(_only_fact(element), bound)
            plan.later.append(Gate(pattern, False, tuple(sorted(bound & pattern.binds.keys()))))
        elif isinstance(element, EXISTS):
            # As in stock Rete, EXISTS shares no variable, and its match holds the initial fact.
            plan.patterns.append(Pattern(InitialFact))
            plan.later.append(Gate(_pattern(_only_fact(element), set()), True, ()))
        else:
            raise Unindexable
    if len(plan.patterns) > _MOST_PATTERNS:
        raise Unindexable
    return plan


def _only_fact(element: NOT | EXISTS) -> Fact:
    if len(element) != 1 or not isinstance(element[0], Fact):
        raise Unindexable
    return element[0]


def _refuse_equal_patterns(rule: Rule) -> None:
    """Leave equal unnamed patterns to stock Rete, which makes them match the same fact."""
    inner = [element[0] if isinstance(element, NOT) else element for element in rule]
    unnamed = [
        fact
        for fact in inner
        if isinstance(fact, Fact) and "__bind__" not in fact and type(fact) is not InitialFact
    ]
    if len(set(unnamed)) < len(unnamed):
        raise Unindexable


def _pattern(fact: Fact, bound: set[str]) -> Pattern:
    pattern = Pattern(type(fact))

    def bind(name: str, slot: Slot) -> None:
        if pattern.binds.setdefault(name, slot) != slot:
            pattern.repeats.append((pattern.binds[name], slot))

    for slot, value in fact.items():
        if slot == "__bind__":
            bind(value, None)
            continue
        if "__" in str(slot) or str(slot).isnumeric() != isinstance(slot, int):
            raise Unindexable
        pattern.checks.append((slot, W()))
        for term in value if isinstance(value, ANDFC) else [value]:
            if not isinstance(term, FieldConstraint):
                pattern.checks.append((slot, L(term)))
            elif isinstance(term, (L, P, W)):
                pattern.checks.append((slot, term))
                if term.__bind__ is not None:
                    bind(term.__bind__, slot)
            elif not list(_variables(term)):
                pattern.checks.append((slot, term))
            elif isinstance(term, NOTFC) and isinstance(term[0], W):
                pattern.differs.append((slot, term[0].__bind__))
            else:
                raise Unindexable
    # Stock Rete checks only one `~MATCH.x` for each variable in a pattern, and only if an
    # earlier pattern binds the variable. Other cases are left to it.
    negated = [name for _, name in pattern.differs]
    if len(bound.intersection(negated).difference(pattern.binds)) < len(negated):
        raise Unindexable
    return pattern


def _variables(term: object) -> Iterator[str]:
    if isinstance(term, (ANDFC, NOTFC, ORFC)):
        for inner in term:
            yield from _variables(inner)
    elif isinstance(term, (L, P, W)) and term.__bind__ is not None:
        yield term.__bind__


def graphviz_lines(plans: Sequence[Plan]) -> Iterator[str]:
    """Draw each pattern as an arrow from its template to its rule, labelled with its variables."""

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    for number, plan in enumerate(plans):
        label = f"{plan.rule.__name__}\nsalience {plan.rule.salience}"
        yield f"rule{number} [shape=box, label={quoted(label)}];"
        arrows = [("", pattern) for pattern in plan.patterns]
        arrows += [("EXISTS" if gate.wanted else "NOT", gate.pattern) for gate in plan.gates]
        for kind, pattern in arrows:
            label = f"{kind} {', '.join(pattern.binds)}".strip()
            yield f"{quoted(pattern.template.__name__)} -> rule{number} [label={quoted(label)}];"
