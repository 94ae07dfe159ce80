"""Sees when a rule file uses the built-in solver, by whatever road it gets there.

Every road ends in the action of a built-in rule, or in a function of the counter, the guesser
or the prover. In the process that runs the file, each of those is wrapped to say that it ran.
"""

import gc
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from inspect import isfunction
from pkgutil import walk_packages
from time import perf_counter, process_time
from typing import Any, NamedTuple, cast

from experta import Rule

from agent.engine.api import Engine, Listener, Phase, RuleSet
from agent.engine.experta.faults import fault
from agent.engine.experta.rule_set import ExpertaRules
from agent.engine.loader import compile_rules
from agent.errors import RuleError
from agent.game.firing import Firing
from rules import TECHNIQUES
from rules.kit.board import Board
from rules.kit.hooks import Hooks
from rules.kit.survey import odds_of
from rules.kit.technique import rule_name

_SOLVER = ("rules.odds", "rules.kit.survey", "agent.proofs")
_KNOWN_AS = {odds_of.__qualname__: "odds"}

# What holds a function, the attribute that it is, and its name in a report.
Door = tuple[Any, str, str]


class Tripwires:
    """Make one at most in a process: it changes the `rules` package for good."""

    def __init__(self) -> None:
        self._tripped: dict[str, None] = {}
        self._inside = False
        wired: dict[int, Callable[..., Any]] = {}
        doors = [door for name in TECHNIQUES for door in _doors_of(name)] + list(_solver_doors())
        for holder, attribute, name in doors:
            function = getattr(holder, attribute)
            wired[id(function)] = self._wire(function, name)
            setattr(holder, attribute, wired[id(function)])
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in ("agent", "rules"):  # those that imported one by name
                held = vars(module)
                held.update({k: wired[id(v)] for k, v in held.items() if id(v) in wired})

    def take(self) -> tuple[str, ...]:
        """The names of those that were called from outside the solver, since the last time."""
        tripped, self._tripped = tuple(self._tripped), {}
        return tripped

    def _wire(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(function)
        def wired(*arguments: Any, **named: Any) -> Any:
            if self._inside:
                return function(*arguments, **named)
            self._tripped[name], self._inside = None, True
            try:
                return function(*arguments, **named)
            finally:
                self._inside = False

        return wired


def names_of(technique: str) -> set[str]:
    """The built-in rules and functions that are this technique."""
    return {name for _, _, name in _doors_of(technique)}


def _doors_of(technique: str) -> Iterator[Door]:
    """What acts for it. What its patterns call runs for rules that never fire, and is left."""
    rules = TECHNIQUES[technique]
    for attribute, member in vars(rules).items():
        if isinstance(member, Rule):
            yield member, "_wrapped", rule_name(member)
        elif isfunction(member):
            yield rules, attribute, _name(member)
    module = sys.modules[rules.__module__]
    for attribute, member in _own(module):
        if isfunction(member) and Hooks in member.__annotations__.values():
            yield module, attribute, _name(member)


def _solver_doors() -> Iterator[Door]:
    for top in map(import_module, _SOLVER):
        below = walk_packages(getattr(top, "__path__", []), f"{top.__name__}.")
        for module in (top, *(import_module(each.name) for each in below)):
            for attribute, member in _own(module):
                if isfunction(member):
                    yield module, attribute, _name(member)
                elif isinstance(member, type):
                    for name, method in vars(member).items():
                        if isfunction(method) and not name.startswith("_"):
                            yield member, name, _name(method)


def _own(module: Any) -> Iterator[tuple[str, Any]]:
    for attribute, member in vars(module).items():
        if getattr(member, "__module__", None) == module.__name__ and attribute[0] != "_":
            yield attribute, member


def _name(function: Callable[..., Any]) -> str:
    name = function.__qualname__
    return _KNOWN_AS.get(name) or name.replace("._", ".").replace("_", "-")


if sys.platform != "win32":
    from resource import RUSAGE_SELF, getrusage


def metered(name: str, text: str) -> RuleSet:
    """In place of `compile_rules`."""
    tripwires = Tripwires()
    rules = Metered(compile_rules(name, text), tripwires)
    gc.freeze()  # or a sweep of all that is loaded would be charged to one field
    return cast(RuleSet, rules)


def lap(rules: "Metered") -> float:
    """The seconds since the last lap. Before the first, nothing is timed, which is quicker."""
    seconds, rules.seconds, rules.timing = rules.seconds, 0, True
    return seconds


class Metered(Listener):
    """Counts processor time, which other work on the machine hardly changes.

    A call that sleeps, or waits for another process, is charged the time on the clock.
    """

    def __init__(self, rules: RuleSet, tripwires: Tripwires) -> None:
        self.rules, self.tripwires = rules, tripwires
        self.seconds, self.timing = 0.0, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rules, name)

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> Engine:
        self.tripwires.take()
        return Engine.started(self.rules, board, disabled, matcher, (self,))

    def before(self, phase: Phase) -> None:
        if self.timing:
            self._began = _waits(), perf_counter(), process_time()

    def after(self, phase: Phase, firing: Firing | None = None) -> None:
        if self.timing:
            waits, clock, processor = self._began
            used, passed = process_time() - processor, perf_counter() - clock
            self.seconds += used if _waits() == waits else passed
        if firing:
            firing.borrowed += self.tripwires.take()


def _waits() -> int:
    if sys.platform == "win32":
        return 0
    return getrusage(RUSAGE_SELF).ru_nvcsw


_SIDE = 5  # of the board, which is all unknown
_LISTS = [(12,), (), (0,), (7, 24), (1, 5, 6), (6, 7, 8, 11, 13, 16, 17, 18)]
_VERBS = ("flag", "reveal")


class Helper(NamedTuple):
    key: str  # its name in Jess, whatever the language
    name: str
    verdict: str  # "own", "wrong" or "supplied"
    why: str


class _Supplied(BaseException):
    """The call came to the function that every file is given."""


def try_helpers(metered: Metered) -> list[Helper]:
    rules: Any = metered.rules
    python = isinstance(rules, ExpertaRules)
    helpers = []
    for verb in _VERBS:
        key = f"{verb}AllSurroundingUnknowns"
        name = f"{verb}_all_surrounding_unknowns" if python else key
        try:
            why = _mistake(rules, name, verb, _call_python if python else _call_jess)
        except _Supplied:
            helpers.append(Helper(key, name, "supplied", "the supplied one does the work"))
        else:
            right = "right on empty, one-square and longer lists"
            helpers.append(Helper(key, name, "wrong" if why else "own", why or right))
    return helpers


def _mistake(rules: Any, name: str, verb: str, call: Callable[..., Firing]) -> str:
    for ids in _LISTS:
        given = f"given {_squares(ids)}" if ids else "given an empty list"
        engine = rules.start(Board(_SIDE, _SIDE, 8), set(rules.descriptions), "indexed")
        try:
            conclusions = call(rules, engine, name, ids).conclusions
        except RuleError as error:
            return f"{given}, it fails: {error}"
        moves = {
            "flag": {square for each in conclusions for square in each.mines},
            "reveal": {square for each in conclusions for square in each.safe},
        }
        if moves != {**{each: set() for each in _VERBS}, verb: set(ids)}:
            did = [f"{each}s {_squares(sorted(moves[each]))}" for each in _VERBS if moves[each]]
            return f"{given}, it {' and '.join(did) or 'does nothing'}"
    return ""


def _squares(ids: Any) -> str:
    return f"[{', '.join(map(str, ids))}]"


def _call_jess(rules: Any, engine: Any, name: str, ids: tuple[int, ...]) -> Firing:
    if not rules.defines(name):
        raise _Supplied
    firing: Firing = engine.call_helper(name, ids)
    return firing


def _call_python(rules: Any, engine: Any, name: str, ids: tuple[int, ...]) -> Firing:
    firing = engine.knowledge._firing = Firing(name, (), (), engine.board.grid)
    try:
        with _without_supplied(name):
            getattr(engine.knowledge, name)(ids)
    except (Exception, SystemExit) as error:
        raise fault(rules.source, error) from None
    return firing


@contextmanager
def _without_supplied(name: str) -> Iterator[None]:
    """So that a method which only calls `super()` is seen for what it is."""

    def refuse(*_: object, **__: object) -> None:
        raise _Supplied

    supplied = getattr(Hooks, name)
    setattr(Hooks, name, refuse)
    try:
        yield
    finally:
        setattr(Hooks, name, supplied)
