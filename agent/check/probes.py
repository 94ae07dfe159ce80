"""Watch a rule file from inside its process: what it borrows, and how much time it takes."""

import gc
import sys
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from importlib import import_module
from inspect import isfunction
from pkgutil import walk_packages
from time import perf_counter, process_time
from typing import Any, cast

from experta import Rule

from agent.engine.api import Engine, RuleSet
from agent.engine.experta.compat import ACTION_ATTRIBUTE, action_of
from agent.engine.experta.rule_set import ExpertaRules
from agent.engine.loader import compile_rules
from agent.game.firing import Firing
from rules import TECHNIQUES
from rules.kit.base import rule_name
from rules.kit.board import Board
from rules.kit.hooks import Hooks
from rules.kit.layouts import odds_of

_SOLVER = ("rules.odds", "rules.kit.layouts", "agent.proofs")
_KNOWN_AS = {odds_of.__qualname__: "odds"}

# A function to watch: the object that holds it, its attribute, and its name in a report.
Watched = tuple[Any, str, str]


class BorrowingDetector:
    """Notices when a rule file uses the built-in solver, however it gets there.

    Every use ends in the action of a built-in rule, or in a function of the counter, the guesser
    or the prover. Each of those is wrapped so that it records its name. The wrapping is never
    undone, so make at most one detector in a process.
    """

    def __init__(self) -> None:
        self._called: dict[str, None] = {}
        self._inside = False
        wrapped: dict[int, Callable[..., Any]] = {}
        watched = [each for name in TECHNIQUES for each in _functions_of(name)] + list(
            _solver_functions()
        )
        for holder, attribute, name in watched:
            function = getattr(holder, attribute)
            wrapped[id(function)] = self._wrap(function, name)
            setattr(holder, attribute, wrapped[id(function)])
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in ("agent", "rules"):  # They may have imported one by name.
                held = vars(module)
                held.update({k: wrapped[id(v)] for k, v in held.items() if id(v) in wrapped})

    def take(self) -> tuple[str, ...]:
        """Return the names that were called from outside the solver since the last call."""
        called, self._called = tuple(self._called), {}
        return called

    def _wrap(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(function)
        def wrapped(*arguments: Any, **named: Any) -> Any:
            if self._inside:
                return function(*arguments, **named)
            self._called[name], self._inside = None, True
            try:
                return function(*arguments, **named)
            finally:
                self._inside = False

        return wrapped


def names_of(technique: str) -> set[str]:
    """Return the names of the built-in rules and functions that make up this technique."""
    return {name for _, _, name in _functions_of(technique)}


def _functions_of(technique: str) -> Iterator[Watched]:
    """Yield a technique's actions. Its patterns are left out, as they run without a firing."""
    rules = TECHNIQUES[technique]
    for attribute, member in vars(rules).items():
        if isinstance(member, Rule):
            yield member, ACTION_ATTRIBUTE, rule_name(member)
        elif isfunction(member):
            yield rules, attribute, _name(member)
    module = sys.modules[rules.__module__]
    for attribute, member in _public_members(module):
        if isfunction(member) and Hooks in member.__annotations__.values():
            yield module, attribute, _name(member)


def _solver_functions() -> Iterator[Watched]:
    for top in map(import_module, _SOLVER):
        below = walk_packages(getattr(top, "__path__", []), f"{top.__name__}.")
        for module in (top, *(import_module(each.name) for each in below)):
            for attribute, member in _public_members(module):
                if isfunction(member):
                    yield module, attribute, _name(member)
                elif isinstance(member, type):
                    for name, method in vars(member).items():
                        if isfunction(method) and not name.startswith("_"):
                            yield member, name, _name(method)


def _public_members(module: Any) -> Iterator[tuple[str, Any]]:
    for attribute, member in vars(module).items():
        if getattr(member, "__module__", None) == module.__name__ and attribute[0] != "_":
            yield attribute, member


def _name(function: Callable[..., Any]) -> str:
    name = function.__qualname__
    return _KNOWN_AS.get(name) or name.replace("._", ".").replace("_", "-")


if sys.platform != "win32":
    from resource import RUSAGE_SELF, getrusage


def metered(name: str, text: str) -> RuleSet:
    """Compile a rule file as `compile_rules` does, and wrap it in a `Metered`."""
    detector = BorrowingDetector()
    rules = Metered(compile_rules(name, text), detector)
    gc.freeze()  # Otherwise one field would be charged for a full garbage collection.
    return cast(RuleSet, rules)


def inherited_rules(metered: "Metered") -> frozenset[str]:
    """Return the built-in rules that the file takes in, by a base class or by `batch`."""
    rules: Any = metered.rules
    if isinstance(rules, ExpertaRules):
        built_in = (rule for rule in rules.given if action_of(rule).__module__.startswith("rules."))
        return frozenset(map(rule_name, built_in))
    return frozenset(rules.inherited)


class Metered:
    """A rule set with a clock and a `BorrowingDetector`.

    The clock counts processor time, which other work on the machine hardly changes. If the rules
    sleep, or wait for another process, they are charged all the time that has passed instead.
    """

    def __init__(self, rules: RuleSet, detector: BorrowingDetector) -> None:
        self.rules, self.detector = rules, detector
        self.timed = False  # The clock is slow to read, so it runs only when it is needed.
        self._inherited = inherited_rules(self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rules, name)

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> Engine:
        self.detector.take()
        return self.rules.start(board, disabled, matcher)

    def start_clock(self) -> None:
        if self.timed:
            self._began = _waits(), perf_counter(), process_time()

    def read_clock(self) -> float:
        if not self.timed:
            return 0
        waits, clock, processor = self._began
        used, passed = process_time() - processor, perf_counter() - clock
        return used if _waits() == waits else passed

    def note_borrowing(self, firing: Firing) -> Firing:
        """Add to the firing all that was borrowed since the one before."""
        firing.borrowed += self.detector.take()
        if firing.rule in self._inherited:
            firing.borrowed += (firing.rule,)
        return firing


def _waits() -> int:
    """Return how often this process has given up the processor in order to wait."""
    if sys.platform == "win32":
        return 0
    return getrusage(RUSAGE_SELF).ru_nvcsw
