"""Test a file's two helper functions by calling them directly. This runs in the file's process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from agent.check.probes import Metered
from agent.engine.experta.faults import fault
from agent.engine.experta.rule_set import ExpertaRules
from agent.errors import RuleError
from agent.game.firing import Firing
from agent.game.minefield import mine_counts
from agent.game.position import Position
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.hooks import Hooks

VERBS = ("flag", "reveal")

# The course does not say what a helper is given, so it may take any one of these.
_LIST, _FACT, _ID = "a list of ids", "a square's fact", "a square's id"
_SIDE, _FAR_MINE = 5, 4
# A revealed square, and its unknown neighbours.
_CASES = [
    (6, (12,)),
    (12, ()),
    (1, (0,)),
    (18, (13, 24)),
    (0, (1, 5, 6)),
    (12, (6, 7, 8, 11, 13, 16, 17, 18)),
]


class Helper(NamedTuple):
    """The verdict on one of the two "all surrounding unknowns" functions."""

    key: str  # its name in Jess, whatever the language
    name: str
    verdict: str  # "own", "wrong" or "supplied"
    why: str
    strays: tuple[str, ...] = ()  # the verbs of any moves that it should not have made


class _Mistake(NamedTuple):
    passed: int  # how many cases came before it
    moved: bool
    why: str
    strays: tuple[str, ...] = ()


class _Supplied(BaseException):
    """The call reached the ready-made function that every rule file is given."""


def try_helper(metered: Metered, verb: str) -> Helper:
    """Judge the moves that the file's helper for this verb makes."""
    key, name = _names(metered, verb)
    mistakes = []
    for takes in (_LIST, _FACT, _ID):
        try:
            mistake = _first_mistake(metered.rules, name, verb, takes)
        except _Supplied:
            return Helper(key, name, "supplied", "your file uses the ready-made function")
        if not mistake:
            right = f"it takes {takes}, and is correct for no square, one square and several"
            return Helper(key, name, "own", right)
        mistakes.append(mistake)
    meant = max(mistakes, key=lambda each: (each.passed, each.moved))
    return Helper(key, name, "wrong", meant.why, meant.strays)


def out_of_time(metered: Metered, verb: str) -> Helper:
    return Helper(*_names(metered, verb), "wrong", "it does not finish in time")


def _names(metered: Metered, verb: str) -> tuple[str, str]:
    key, python = f"{verb}AllSurroundingUnknowns", isinstance(metered.rules, ExpertaRules)
    return key, f"{verb}_all_surrounding_unknowns" if python else key


def _first_mistake(rules: Any, name: str, verb: str, takes: str) -> _Mistake | None:
    call = _call_python if isinstance(rules, ExpertaRules) else _call_jess
    for passed, (square, ids) in enumerate(_CASES):
        if takes == _LIST:
            given = f"given the list {list(ids)}" if ids else "given an empty list"
        else:
            given = f"given {takes}, where the unknown neighbours are {list(ids)}"
        engine = rules.start(_board(square, ids, verb), set(rules.descriptions), "indexed")
        fact = next(
            each.fact
            for each in engine.facts()
            if each.template == "MineSquare" and each.slots["id"] == square
        )
        try:
            conclusions = call(rules, engine, name, takes, ids, square, fact).conclusions
        except RuleError as error:
            return _Mistake(passed, False, f"{given}, it fails: {error}")
        moves = {
            "flag": {square for each in conclusions for square in each.mines},
            "reveal": {square for each in conclusions for square in each.safe},
        }
        wanted = {each: set(ids if each == verb else ()) for each in VERBS}
        if moves != wanted:
            did = [f"{each}s {sorted(moves[each])}" for each in VERBS if moves[each]]
            why = f"{given}, it {' and '.join(did) or 'does nothing'}"
            strays = tuple(each for each in VERBS if moves[each] - wanted[each])
            return _Mistake(passed, bool(did), why, strays)
    return None


def _board(square: int, ids: tuple[int, ...], verb: str) -> Board:
    """Return a board on which the square's number proves this move on its neighbours `ids`."""
    mines = frozenset([_FAR_MINE, *(ids if verb == "flag" else ())])
    shown = {square, *Grid(_SIDE, _SIDE).neighbours[square]}.difference(ids)
    counts = enumerate(mine_counts(_SIDE, _SIDE, mines))
    status = tuple(number if each in shown else UNKNOWN for each, number in counts)
    return Board.of(Position(_SIDE, _SIDE, len(mines), status))


def _call_jess(
    rules: Any, engine: Any, name: str, takes: str, ids: tuple[int, ...], square: int, fact: int
) -> Firing:
    if not rules.defines(name):
        raise _Supplied
    argument = {_LIST: ids, _FACT: f"(fact-index-to-fact {fact})", _ID: str(square)}[takes]
    firing: Firing = engine.call_helper(name, argument)
    return firing


def _call_python(
    rules: Any, engine: Any, name: str, takes: str, ids: tuple[int, ...], square: int, fact: int
) -> Firing:
    firing = engine.knowledge._firing = Firing(name, (), (), engine.board.grid)
    argument = {_LIST: ids, _FACT: engine.knowledge.facts[fact], _ID: square}[takes]
    try:
        with _without_supplied(name):
            getattr(engine.knowledge, name)(argument)
    except (Exception, SystemExit) as error:
        raise fault(rules.source, error) from None
    return firing


@contextmanager
def _without_supplied(name: str) -> Iterator[None]:
    """Take the ready-made method away, to notice a method that only calls `super()`."""

    def refuse(*_: object, **__: object) -> None:
        raise _Supplied

    supplied = getattr(Hooks, name)
    setattr(Hooks, name, refuse)
    try:
        yield
    finally:
        setattr(Hooks, name, supplied)
