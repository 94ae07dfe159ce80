"""Loads Python rules from a file or a class, checks them, and starts engines with them."""

import re
import sys
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import wraps
from inspect import getattr_static, signature
from itertools import count
from types import ModuleType
from typing import Any, TypeVar

from experta import DefFacts, Fact, KnowledgeEngine, Rule

from agent.engine.experta.compat import (
    QuickEngine,
    action_of,
    isolated_subclass,
    may_be_watching,
    recording_watches,
)
from agent.engine.experta.conditions import Sources, check_rule
from agent.engine.experta.engine import ExpertaEngine, WatchingEngine
from agent.engine.experta.faults import fault
from agent.engine.experta.matcher import MATCHERS, TIMED, TimedMatcher
from agent.engine.experta.strategy import OrderedStrategy
from agent.errors import RuleError
from agent.game.firing import Firing
from rules import BuiltinRules
from rules.guess import Guess
from rules.kit.base import Agent, rule_name
from rules.kit.board import Board
from rules.kit.facts import TEMPLATES

Member = TypeVar("Member")

_module_numbers = count()


class ExpertaRules:
    """A class of rules that is ready to play. It gets the built-in `guess` if it has no such rule.

    `given` are the class's own rules, and `rules` are all of them, by salience. `watches` is what
    the file asked to watch while it was loaded, or None if it never calls `watch`.
    """

    def __init__(
        self,
        rules: type[KnowledgeEngine],
        source: str,
        sources: Sources | None = None,
        watches: set[str] | None = None,
    ) -> None:
        self.source, self.is_built_in = source, rules is BuiltinRules
        self.sources, self._watches = sources or Sources(), watches
        self.given = _members(rules, Rule)
        for rule in self.given:
            check_rule(rule, self.sources, source)
        if not isinstance(getattr_static(rules, Guess.technique, None), Rule):
            bases = (Guess,) if issubclass(Guess, rules) else (rules, Guess)
            rules = type(rules.__name__, bases, {})
        self.rules = sorted(_members(rules, Rule), key=lambda rule: -rule.salience)
        self.descriptions = {
            rule_name(rule): (rule.__doc__ or "").strip().split("\n")[0] for rule in self.rules
        }
        self._class = _playing_class(rules)

    @property
    def asks(self) -> bool:
        return self._watches is not None or may_be_watching()

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> ExpertaEngine:
        # The user's `__init__` runs only once the engine has its board, which it may read.
        knowledge = self._class.__new__(self._class)
        knowledge.__matcher__ = TimedMatcher if matcher == TIMED else MATCHERS[matcher]
        knowledge.board, knowledge._disabled = board, disabled
        knowledge._firing = Firing("", (), (), board.grid)  # In case `__init__` calls a hook.
        watches = None if self._watches is None else set(self._watches)
        try:
            with recording_watches(watches):
                knowledge.__init__()
                knowledge.reset()
        except (Exception, SystemExit) as error:
            raise fault(self.source, error) from error
        knowledge._begun = True
        if watches is None:
            return ExpertaEngine(knowledge, self)
        return WatchingEngine(knowledge, self, watches)


class _InPlay(KnowledgeEngine):
    """Goes in front of a user's class, and adds what an engine needs during a game."""

    __strategy__ = OrderedStrategy
    _disabled: Collection[str]
    _halted = _begun = False

    def get_rules(self) -> list[Rule]:
        return [rule for rule in super().get_rules() if rule_name(rule) not in self._disabled]

    def reset(self, **arguments: Any) -> None:
        if self._begun:
            raise ValueError("a rule cannot reset the engine, because the board's facts would go")
        super().reset(**arguments)

    def halt(self) -> None:
        self._halted = True


def _playing_class(rules: type[KnowledgeEngine]) -> Any:
    """Return a subclass of the user's class that can play. The user's class is not changed."""
    bases = (_InPlay, rules) if issubclass(rules, Agent) else (_InPlay, rules, Agent)
    combined = type(rules.__name__, (*bases, QuickEngine), {"_matcher_cache": {}})
    deffacts = list(map(_refusing_board_facts, _members(rules, DefFacts)))
    return isolated_subclass(combined, _members(rules, Rule), deffacts)


def _members(rules: type, kind: type[Member]) -> list[Member]:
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

    # experta asks for this at the start of every game, and working it out is slow.
    checked.__signature__ = signature(function)  # type: ignore[attr-defined]
    return DefFacts(order=deffacts.order)(checked)


def python_rules(name: str, text: str) -> ExpertaRules:
    """Run the text of a rule file, and return the rule set that it defines."""
    module = ModuleType(f"_rule_file_{next(_module_numbers)}")
    module.__file__ = name
    sys.modules[module.__name__] = module  # dataclasses and pickle look for the module there.
    watches = set[str]() if re.search(r"\b(un)?watch\s*(\(|as\b)", text) else None
    with ExitStack() as on_failure:
        on_failure.callback(sys.modules.pop, module.__name__, None)
        with recording_watches(watches):
            _run_file(module, name, text)
        rules = ExpertaRules(_engine_class(module, name), name, Sources(name, text), watches)
        weakref.finalize(rules, on_failure.pop_all().close)
    return rules


def _run_file(module: ModuleType, name: str, text: str) -> None:
    try:
        exec(compile(text, name, "exec"), vars(module))
    except SyntaxError as error:
        if error.lineno is None:  # experta also raises it, for a misused decorator.
            raise fault(name, error) from error
        raise RuleError(f"{name}, line {error.lineno}: syntax error: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise fault(name, error, text=text) from error


def _engine_class(module: ModuleType, name: str) -> type[KnowledgeEngine]:
    """Return the one engine class in the file that has no subclass there."""
    defined = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, KnowledgeEngine)
        if value.__module__ == module.__name__
    ]
    final = {a for a in defined if not any(b is not a and issubclass(b, a) for b in defined)}
    if not final:
        raise RuleError(f"{name}: no rules found. Put them in a subclass of rules.Agent.")
    if len(final) > 1:
        names = ", ".join(sorted(engine.__name__ for engine in final))
        raise RuleError(
            f"{name}: the file has several classes of rules, so it is unclear which rule set is "
            f"meant. To use them all, add `class All({names}): pass`."
        )
    return final.pop()
