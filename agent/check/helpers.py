"""Calls a file's own two "all surrounding" functions, in the process that runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from agent.check.meter import Metered
from agent.engine.experta.faults import fault
from agent.engine.experta.rule_set import ExpertaRules
from agent.errors import RuleError
from agent.game.firing import Firing
from rules.kit.board import Board
from rules.kit.hooks import Hooks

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
