"""The base classes of rule sets: `Agent` for any rules, and `Technique` for the built-in ones."""

from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar

from experta import Fact, KnowledgeEngine, Rule
from experta.factlist import FactList

from rules.kit.facts import TEMPLATES
from rules.kit.hooks import Hooks


class Agent(Hooks, KnowledgeEngine):
    """A rule set with no rules. Subclass it and add some."""

    @cached_property
    def _support(self) -> "LogicalSupport":
        return LogicalSupport()

    def declare_logical(self, fact: Fact) -> None:
        """Declare a fact that is retracted as soon as one of the facts this rule matched is."""
        matched, facts = self._firing.facts, self.facts
        for number in matched:
            if not dict.__contains__(facts, number):  # A fact that has matched is not lazy.
                return
        if type(fact) in TEMPLATES:
            _refuse_board_facts(fact)
        facts.declare_in_action(self, fact)
        self._support.add(fact, matched, facts)

    def declare(self, *facts: Fact) -> Any:
        declared = super().declare(*_refuse_board_facts(*facts))
        for fact in facts:
            if fact.__factid__ is None and self._support.ways:
                self._support.make_unconditional(fact, self.facts)
        return declared

    def retract(self, fact: Fact | int) -> None:
        _refuse_board_facts(self.facts.get(fact) if isinstance(fact, int) else fact)
        super().retract(fact)
        self._support.ways.pop(number := fact if isinstance(fact, int) else fact.__factid__, None)
        self._support.withdraw([number], self.facts)


def _refuse_board_facts(*facts: Fact) -> tuple[Fact, ...]:
    for fact in facts:
        if type(fact) in TEMPLATES:
            raise ValueError(
                f"{type(fact).__name__} facts follow the board, so a rule cannot change them. "
                "To make a move, call reveal_square or flag_square"
            )
    return facts


class LogicalSupport:
    """Truth maintenance, as with Jess's `logical`. experta has none of its own.

    A derived fact rests on its premises, which are the facts that its rule matched. If it was
    derived in several ways, it stays for as long as one of those ways has all its premises.
    """

    def __init__(self) -> None:
        self.ways: dict[int, list[tuple[int, ...]]] = {}  # The premises of each derived fact.
        self._resting_on: dict[int, list[int]] = {}  # The derived facts of each premise.

    def add(self, fact: Fact, premises: tuple[int, ...], facts: FactList) -> None:
        """Record that the fact follows from the premises, even if it was known already."""
        if (number := fact.get("__factid__")) is None:
            number = facts.number_of_equal(fact)
            if number not in self.ways:  # It was declared in the plain way, so it stays for good.
                return
        if number not in premises:
            self.ways.setdefault(number, []).append(premises)
            for premise in premises:
                self._resting_on.setdefault(premise, []).append(number)

    def make_unconditional(self, fact: Fact, facts: FactList) -> None:
        """Keep a derived fact for good, because a rule has also declared it in the plain way."""
        self.ways.pop(facts.number_of_equal(fact), None)

    def withdraw(self, gone: Iterable[int], facts: FactList) -> None:
        """Retract every fact that has no support left, now that these facts are gone."""
        pending, ways_of, resting_on = list(gone), self.ways, self._resting_on
        while pending:
            for number in resting_on.pop(premise := pending.pop(), ()):
                ways = ways_of.get(number, ())
                if len(ways) > 1:
                    ways_of[number] = [way for way in ways if premise not in way]
                    if ways_of[number]:
                        continue
                elif not ways or premise not in ways[0]:
                    continue
                del ways_of[number]
                facts.retract(number)
                pending.append(number)


def rule_name(rule: Rule) -> str:
    """Return the name that output uses for a rule, such as `all-safe` for `all_safe`."""
    return str(rule.__name__).replace("_", "-")


class Technique(Agent):
    """A built-in technique. Each file in `rules/` defines one.

    `class Subset(Technique, name="subset", salience=-200)` gives all its rules that salience.
    An easier technique has a higher salience, and so is tried first. All are below 0, so that a
    user's rule with the default salience fires before any of them.

    The docstring of each rule draws a position and, to its right, what the rule concludes. `?` is
    an unknown, `F` a flag, `S` a safe square and `M` a mine. The tests run every such drawing.
    """

    technique: ClassVar[str]
    salience: ClassVar[int]
    rule_names: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, name: str | None = None, salience: int = 0) -> None:
        super().__init_subclass__()
        if name is not None:
            rules = [member for member in vars(cls).values() if isinstance(member, Rule)]
            for rule in rules:
                rule.salience = salience
            cls.technique, cls.salience = name, salience
            cls.rule_names = tuple(map(rule_name, rules))


def discover(package: str) -> dict[str, type[Technique]]:
    """Return the technique of each file in a package, by name, with the easiest first."""
    found: dict[str, type[Technique]] = {}
    for file in iter_modules(import_module(package).__path__):
        if file.ispkg:
            continue
        module = import_module(f"{package}.{file.name}")
        own = [
            value
            for value in vars(module).values()
            if isinstance(value, type) and issubclass(value, Technique)
            if "technique" in vars(value) and value.__module__ == module.__name__
        ]
        if len(own) != 1:
            wanted = "one `class Name(Technique, name=..., salience=...)`"
            raise ImportError(f"{module.__file__} must define {wanted}")
        (new,) = own
        for other in found.values():
            names = {other.technique} & {new.technique}
            if clash := names or set(other.rule_names) & set(new.rule_names):
                raise ImportError(f"{module.__file__}: {min(clash)} is taken by {other.__module__}")
        found[new.technique] = new
    return dict(sorted(found.items(), key=lambda item: -item[1].salience))
