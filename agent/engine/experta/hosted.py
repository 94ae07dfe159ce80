"""Builds the class whose instances play, out of a user's class of rules."""

from collections.abc import Collection, Iterator
from functools import wraps
from typing import Any, TypeVar

from experta import DefFacts, Fact, KnowledgeEngine, Rule

from agent.engine.experta.compat import action_of, isolated_subclass
from agent.engine.experta.strategy import OrderedStrategy
from rules.kit.base import Agent, rule_name
from rules.kit.facts import TEMPLATES

Member = TypeVar("Member")


class _InPlay(KnowledgeEngine):
    """Goes in front of a user's class, and adds what an engine needs during a game."""

    __strategy__ = OrderedStrategy
    _disabled: Collection[str]
    _halted = _begun = False

    def get_rules(self) -> list[Rule]:
        return [rule for rule in super().get_rules() if rule_name(rule) not in self._disabled]

    def reset(self, **arguments: Any) -> None:
        if self._begun:
            raise ValueError("a rule cannot reset the engine: that would drop the board's facts")
        super().reset(**arguments)

    def halt(self) -> None:
        self._halted = True


def playing_class(rules: type[KnowledgeEngine]) -> Any:
    """Return a subclass of the user's class that can play. The user's class is not changed."""
    bases = (_InPlay, rules) if issubclass(rules, Agent) else (_InPlay, rules, Agent)
    combined = type(rules.__name__, bases, {"_matcher_cache": {}})
    deffacts = list(map(_refusing_board_facts, members(rules, DefFacts)))
    return isolated_subclass(combined, members(rules, Rule), deffacts)


def members(rules: type, kind: type[Member]) -> list[Member]:
    """Return the class's attributes of this kind, in the order of their names."""
    named = {name: each for base in reversed(rules.__mro__) for name, each in vars(base).items()}
    return [each for _, each in sorted(named.items()) if isinstance(each, kind)]


def _refusing_board_facts(deffacts: DefFacts) -> DefFacts:
    """Return a copy that raises an error if it yields one of the board's facts."""
    function = action_of(deffacts)

    @wraps(function)
    def checked(*arguments: Any, **named: Any) -> Iterator[Fact]:
        facts = function(*arguments, **named)
        for fact in facts:
            if type(fact) in TEMPLATES:  # It is raised at the `yield`, so that it has that line.
                name = type(fact).__name__
                facts.throw(ValueError(f"{name} facts follow the board, so you cannot add one"))
            else:
                yield fact

    return DefFacts(order=deffacts.order)(checked)
