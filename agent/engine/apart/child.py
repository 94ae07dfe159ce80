"""The child's side: it holds a rule set and its engines, and runs what the parent sends."""

import io
import json
import os
import pickle
import signal
import sys
from collections.abc import Callable, Collection, Mapping
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from agent.engine.apart.trail import Trail
from agent.engine.api import Engine, FactChange, FactRecord, RuleSet
from agent.engine.dump import fact_json
from agent.engine.experta.faults import fault
from agent.engine.loader import builtin_rules
from agent.engine.slots import JESS_SLOTS
from agent.errors import MinesweeperError
from agent.game.firing import Firing
from agent.game.position import Position
from agent.workers import follow_parent
from rules.kit.board import Board
from rules.kit.survey import Contradiction

MOST_PRINTED = 20_000  # characters kept of what one request prints


class Reply(NamedTuple):
    value: Any
    error: MinesweeperError | None
    conflict: tuple[str, list[int]] | None  # a Contradiction's message and squares
    printed: str


class Sight(NamedTuple):
    """All that the child is told of a game."""

    position: Position
    budget: int
    course: bool

    @classmethod
    def of(cls, board: Board) -> "Sight":
        position = Position(board.rows, board.cols, board.mines, tuple(board.status))
        return cls(position, board.counter.budget, board.course)

    def board(self) -> Board:
        return Board.of(self.position, self.budget, self.course)


class Host:
    """A request is a function of this, with its arguments."""

    rules: RuleSet

    def __init__(self, trail: Trail) -> None:
        self.source = ""
        self._trail = trail
        self._engines: dict[int, Engine] = {}

    def load(
        self, rule_file: tuple[str, str] | None, compiler: Callable[[str, str], RuleSet]
    ) -> tuple[object, ...]:
        self.source = rule_file[0] if rule_file else ""
        rules = self.rules = compiler(*rule_file) if rule_file else builtin_rules()
        return rules.source, rules.descriptions, rules.warnings, rules.asks

    def on_rules(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(self.rules, *arguments)

    def start(self, key: int, sight: Sight, disabled: Collection[str], matcher: str) -> None:
        self._engines[key] = self.rules.start(sight.board(), disabled, matcher)

    def drop(self, keys: list[int]) -> None:
        for key in keys:
            self._engines.pop(key, None)

    def on_engine(
        self, key: int, told: list[Mapping[int, int]], function: Callable[..., Any], *arguments: Any
    ) -> tuple[Any, bool]:
        engine = self._engines[key]
        for changes in told:
            engine.tell(changes)
        try:
            if function is fire and (waiting := engine.upcoming()):
                self._trail.rule = waiting.rule
            return function(engine, *arguments), engine.halted
        finally:
            self._trail.rule = ""


def fire(engine: Engine) -> Firing | None:
    fired = engine.fire()
    if fired and fired.derived:
        derived = (
            each._replace(
                slots=_portable(FactRecord(each.fact, each.template, {**each.slots})).slots
            )
            for each in fired.derived
        )
        fired.derived = tuple(derived)
    return fired


def facts(engine: Engine) -> list[FactRecord]:
    return list(map(_portable, engine.facts()))


def fact_changes(engine: Engine) -> list[FactChange]:
    return [change._replace(record=_portable(change.record)) for change in engine.fact_changes()]


def _portable(fact: FactRecord) -> FactRecord:
    """Without any class of the rule file's, which the parent does not have."""
    if fact.template in JESS_SLOTS:
        return fact
    slots = json.loads(json.dumps(fact_json(fact)["slots"]))
    return fact._replace(slots={k: tuple(v) if type(v) is list else v for k, v in slots.items()})


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n(and more)\n")
        return len(text)


def serve(parent: Connection, trail_path: str) -> None:
    del sys.argv[1:]  # they may name a minefield
    follow_parent()
    _follow_parent_when_stuck()
    trail = Trail(trail_path)
    trail.follow()
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    host = Host(trail)
    parent.send(None)
    try:
        while True:
            parent.send_bytes(_answer(host, parent.recv_bytes()))
    except (EOFError, OSError):
        os._exit(0)


def _follow_parent_when_stuck() -> None:
    """A thread cannot end a process whose rule holds Python's lock in C. Linux's SIGIO can."""
    if sys.platform == "linux" and (parent := parent_process()):
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)


def _answer(host: Host, request: bytes) -> bytes:
    printed = sys.stdout = sys.stderr = _Printed()
    error, conflict = None, None

    def reply(value: Any) -> bytes:
        text = "" if printed.closed else printed.getvalue()
        return pickle.dumps(Reply(value, error, conflict, text))

    try:
        dropped, function, arguments = pickle.loads(request)
        host.drop(dropped)
        return reply(function(host, *arguments))
    except Contradiction as raised:
        conflict = str(raised), raised.squares
    except MinesweeperError as raised:
        error = raised
    except BaseException as raised:
        error = fault(host.source or "the built-in rules", raised)
    return reply(None)
