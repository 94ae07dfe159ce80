"""Run a user's rules in a child process that is told only the position.

A rule that hangs can then be stopped, a crash ends only the child, and no rule can find a hidden
mine in memory. This is not a sandbox: the rules run with the user's rights.
"""

import copy
import copyreg
import faulthandler
import io
import json
import mmap
import os
import re
import signal
import sys
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from math import inf
from operator import methodcaller
from threading import RLock
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from agent.engine.api import (
    Activation,
    Asked,
    Engine,
    FactChange,
    FactRecord,
    RuleSet,
)
from agent.engine.dump import JESS_SLOTS
from agent.engine.experta.faults import fault
from agent.engine.loader import builtin_rules, compile_rules, read_rules
from agent.errors import MinesweeperError, RuleError, place_of
from agent.game.facts import plain_value
from agent.game.firing import Firing
from agent.game.position import Position
from agent.workers import START_SECONDS, Ending, Worker, WorkerEnded, packed, unpacked
from rules.kit.board import Board
from rules.kit.layouts import Contradiction

Out = TypeVar("Out")
# The keys of the engines to forget, a method of `Host`, and its arguments.
Request = tuple[list[int], Callable[..., Any], tuple[Any, ...]]
Outcome = tuple[Any, Exception | None]

MOST_PRINTED = 20_000  # This many bytes are kept of what one call prints.


class FiringError(RuleError):
    """A rule failed while it fired. `rule` is its name, and `printed` is what it had printed."""

    rule = ""
    printed = ""


class Interrupted(FiringError):
    """The child process has ended. `rule` is empty if no rule was firing."""

    how: Ending = "stopped"


class BoardSnapshot(NamedTuple):
    """Everything that the child is told about a game."""

    position: Position
    budget: int
    course: bool

    @classmethod
    def of(cls, board: Board) -> "BoardSnapshot":
        position = Position(board.rows, board.cols, board.mines, tuple(board.status))
        return cls(position, board.counter.budget, board.course)


class CrashLog:
    """A file that both processes map into memory, so the parent can read it after a crash.

    It holds the name of the rule that is firing, the text printed so far with its length, and
    Python's last traceback. The parent makes the log, and the child opens it by its `path`.
    """

    _RULE, _LENGTH, _TEXT = slice(0, 256), slice(256, 260), 260
    _EMPTY = bytes(_TEXT)
    _TRACEBACK = _TEXT + MOST_PRINTED + 1
    _SIZE = _TRACEBACK + 2**16

    def __init__(self, path: str | None = None) -> None:
        if path is None:
            handle, path = tempfile.mkstemp(prefix="minesweeper-")
            os.write(handle, bytes(self._SIZE))
            os.close(handle)
        self.path = path
        with open(path, "r+b") as file:
            self._map = mmap.mmap(file.fileno(), self._SIZE)
        weakref.finalize(self, self._discard, self._map, path)

    @property
    def rule(self) -> str:
        return self._map[self._RULE].rstrip(b"\0").decode(errors="ignore")

    def start_firing(self, name: str) -> None:
        self._map[self._RULE] = _padded(name, self._RULE.stop)

    def add_printed(self, text: str) -> None:
        """Append the text. One byte more than the limit is kept, to show that there was more."""
        length = int.from_bytes(self._map[self._LENGTH], "big")
        data = text.encode(errors="backslashreplace")[: MOST_PRINTED + 1 - length]
        self._map[self._TEXT + length : self._TEXT + length + len(data)] = data
        self._map[self._LENGTH] = (length + len(data)).to_bytes(4, "big")

    def take(self) -> tuple[str, str]:
        """Return the rule's name and the printed text, and clear both."""
        if self._map[: self._TEXT] == self._EMPTY:
            return "", ""
        rule, length = self.rule, int.from_bytes(self._map[self._LENGTH], "big")
        self._map[: self._TEXT] = self._EMPTY
        data = self._map[self._TEXT : self._TEXT + min(length, MOST_PRINTED)]
        more = "\n(The rest of the output is not shown.)\n" if length > MOST_PRINTED else ""
        return rule, data.decode(errors="ignore") + more

    def record_tracebacks(self) -> None:
        """Make this process write its traceback here when it crashes or is told to end."""
        handle = os.open(self.path, os.O_WRONLY)
        os.lseek(handle, self._TRACEBACK, os.SEEK_SET)
        faulthandler.enable(handle)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGTERM, handle, chain=True)
            os.unlink(self.path)  # Both have it open now, and a killed parent could not remove it.

    def last_line(self, source: str) -> int | None:
        """Return the last line of this source file that ran, if the traceback names one."""
        name = re.escape(source.encode("ascii", "backslashreplace"))
        found = re.search(rb'File "%b", line (\d+)' % name, self._map[self._TRACEBACK :])
        return int(found[1]) if found else None

    @staticmethod
    def _discard(mapped: mmap.mmap, path: str) -> None:
        mapped.close()
        with suppress(OSError):
            os.unlink(path)


@lru_cache
def _padded(name: str, size: int) -> bytes:
    return name.encode(errors="replace")[:size].ljust(size, b"\0")


# The parent's side.


class Child:
    """A process that holds rules. The site has no processes, so it has a subclass of this."""

    def __init__(self) -> None:
        self._worker, self.log = Worker(quiet=True), CrashLog()

    @property
    def alive(self) -> bool:
        return self._worker.alive

    def open(self, source: str) -> None:
        self._worker.call(_open_host, self.log.path, source, timeout=START_SECONDS)

    def serve(self, request: Request, timeout: float) -> Outcome:
        dropped, method, arguments = request
        return self._worker.call(_serve, dropped, packed(method), arguments, timeout=timeout)

    def stop(self) -> None:
        self._worker.stop()

    def close(self) -> None:
        self._worker.close()


_Answer = tuple[Any, str]  # a value, and what was printed


class SubprocessRules:
    """A rule set that passes each call on to a child process.

    `rule_file` is a file's name and text, or None for the built-in rules. The child compiles it
    with `compiler(name, text)`. One child serves every game. If it ends, its engines raise
    `Interrupted`, and the next `start` makes a new one. `timeout` limits each call, in seconds.
    If `wait` is false, nothing starts until `load`, so that another thread can `stop` the loading.
    """

    def __init__(
        self,
        rule_file: tuple[str, str] | None,
        timeout: float | None = None,
        wait: bool = True,
        compiler: Callable[[str, str], RuleSet] = compile_rules,
        new_child: Callable[[], Child] = Child,
    ) -> None:
        self.rule_file = rule_file
        self.timeout = timeout
        self.source = rule_file[0] if rule_file else "the built-in rules"
        self.descriptions: dict[str, str] = {}
        self.asks = False
        self.has_hung = False  # True once a call has run out of time
        self._compiler, self._new_child = compiler, new_child
        self._printed = ""
        self._child: Child | None = None
        self._limit = inf, inf  # a deadline, and the number of seconds that it allowed
        self._keys = count()
        self._dropped: list[int] = []  # the keys of engines that the child can forget
        self._lock = RLock()
        if wait:
            self.load()

    @classmethod
    def of(
        cls, path: str | os.PathLike[str] | None, timeout: float | None = None
    ) -> "SubprocessRules":
        name = None if path is None else os.fspath(path)
        return cls(None if name is None else (name, read_rules(name)), timeout)

    def load(self) -> Child:
        """Start a child and load the rules into it, unless one is running already."""
        with self._lock:
            if self._child and self._child.alive:
                return self._child
            self.close()
            child = self._child = self._new_child()
            began = monotonic()
            try:
                child.open(self.source)
                # The time that Python takes to start does not count against the rules.
                self._limit = self._limit[0] + monotonic() - began, self._limit[1]
                loaded = self._request(child, Host.load, self.rule_file, self._compiler)[0]
            except BaseException as error:
                self.close()
                if isinstance(error, WorkerEnded):
                    raise self._interrupted(error, child.log, START_SECONDS) from None
                raise
            self.source, self.descriptions, self.asks = loaded
            return child

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> "SubprocessEngine":
        child, key = self.load(), next(self._keys)
        engine = SubprocessEngine(self, child, key, board)
        weakref.finalize(engine, self._dropped.append, key)
        snapshot = BoardSnapshot.of(board)
        self._request(child, Host.start, key, snapshot, frozenset(disabled), matcher)
        return engine

    def call(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """Return `function(rule set, *arguments)`, called in the child. All of it must pickle."""
        result: Out = self._request(self.load(), Host.on_rules, function, *arguments)[0]
        return result

    def on_host(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """Return `function(host, *arguments)`, called in the child that `load` last started."""
        result: Out = self._request(self._child or self.load(), function, *arguments)[0]
        return result

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        """Limit the total time of all the calls in a `with` block."""
        before, self._limit = self._limit, min(self._limit, (monotonic() + seconds, seconds))
        try:
            yield
        finally:
            self._limit = before

    @property
    def alive(self) -> bool:
        return bool(self._child and self._child.alive)

    @property
    def firing(self) -> str:
        """The name of the rule that is firing now, or an empty string. Any thread may read it."""
        return child.log.rule if (child := self._child) else ""

    def take_printed(self) -> str:
        """Return what the rules have printed outside their firings since the last call."""
        printed, self._printed = self._printed, ""
        return printed

    def stop(self) -> None:
        """End the child, from any thread. A call that is under way raises `Interrupted`."""
        if child := self._child:
            child.stop()

    def close(self) -> None:
        self.stop()
        with self._lock:
            if self._child:
                self._child.close()
                self._child = None

    def hand_over(self) -> "SubprocessRules | None":
        """Return new rules that take over the child, if there is one. Its engines so far end."""
        with self._lock:
            if self._child is None:
                return None
            heir, self._child = copy.copy(self), None
            heir._lock, heir._printed, heir._dropped = RLock(), "", list(range(next(self._keys)))
            return heir

    def __enter__(self) -> "SubprocessRules":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, child: Child, method: Callable[..., Any], *arguments: Any) -> _Answer:
        """Call `method(host, *arguments)` in the child.

        What a firing prints goes into the answer or the error. Other output waits for
        `take_printed`.
        """
        with self._lock:
            dropped = []
            while self._dropped:
                dropped.append(self._dropped.pop())
            deadline, allowed = self._limit
            left = deadline - monotonic()
            if self.timeout and self.timeout < left:
                left = allowed = self.timeout
            value, error = None, None
            try:
                value, error = child.serve((dropped, method, arguments), left)
            except WorkerEnded as ended:
                error = self._interrupted(ended, child.log, allowed)
            except Exception as raised:  # A rule has made a value that does not pickle.
                error = fault(self.source, raised)
            rule, printed = child.log.take()
            if rule and isinstance(error, FiringError):
                error.rule, error.printed = rule, printed
            elif printed and (error or not rule):
                self._printed = (self._printed + printed)[-2 * MOST_PRINTED :]
        if error:
            raise error
        return value, printed

    def _interrupted(self, ended: WorkerEnded, log: CrashLog, allowed: float) -> Interrupted:
        cause = {
            "stopped": "stopped before it finished",
            "timeout": f"it did not finish within {allowed:g} s",
            "crashed": f"it crashed Python, with {ended.status}",
        }[ended.how]
        place, rule = place_of(self.source, log.last_line(self.source)), log.rule
        error = Interrupted(f"{place}: in rule {rule}: {cause}" if rule else f"{place}: {cause}")
        error.how = ended.how
        self.has_hung |= ended.how == "timeout"
        return error


class SubprocessEngine(Engine):
    """An engine in the child. `board` is the parent's copy, and changes go with the next call."""

    def __init__(self, rules: SubprocessRules, child: Child, key: int, board: Board) -> None:
        self.board = board
        self._halted = False
        self._rules, self._child, self._key = rules, child, key
        self._told: list[Mapping[int, int]] = []

    @property
    def halted(self) -> bool:
        return self._halted

    @property
    def alive(self) -> bool:
        return self._rules._child is self._child and self._child.alive

    def call(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """Return `function(engine, *arguments)`, called in the child. All of it must pickle."""
        result: Out
        result, self._halted = self._request(Host.on_engine, function, *arguments)[0]
        return result

    def _tell(self, changes: Mapping[int, int]) -> None:
        self._halted = False
        self.board.update(changes)
        self._told.append(dict(changes))

    def _fire(self) -> Firing | None:
        (fired, self._halted), printed = self._request(Host.fire)
        firing: Firing | None = fired
        if firing:
            firing.printed = printed
        return firing

    def _upcoming(self) -> Activation | None:
        activation: Activation | None = self.call(methodcaller("upcoming"))
        return activation

    def facts(self) -> list[FactRecord]:
        return self.call(_facts)

    def agenda(self) -> list[Activation]:
        activations: list[Activation] = self.call(methodcaller("agenda"))
        return activations

    def fact_changes(self) -> list[FactChange]:
        return self.call(_fact_changes)

    def asked(self) -> Asked:
        asked: Asked = self.call(methodcaller("asked"))
        return asked

    def _request(self, method: Callable[..., Any], *arguments: Any) -> _Answer:
        told, self._told = self._told, []
        return self._rules._request(self._child, method, self._key, told, *arguments)


def on_rules(rules: RuleSet, function: Callable[..., Out], *arguments: Any) -> Out:
    """Return `function(rules, *arguments)`, called in the process that holds the rules."""
    if isinstance(rules, SubprocessRules):
        return rules.call(function, *arguments)
    return function(rules, *arguments)


def on_engine(engine: Engine, function: Callable[..., Out], *arguments: Any) -> Out:
    """Return `function(engine, *arguments)`, called in the process that holds the engine."""
    if isinstance(engine, SubprocessEngine):
        return engine.call(function, *arguments)
    return function(engine, *arguments)


# The child's side.


class Host:
    """The child's rule set and its engines. The parent's requests are methods of this class."""

    rules: RuleSet

    def __init__(self, log: CrashLog, source: str) -> None:
        self.log, self.source = log, source
        self.engines: dict[int, Engine] = {}
        self._output = _LoggedOutput(log)

    def serve(
        self, dropped: list[int], method: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> Outcome:
        """Run one request. Return its value, or an error that the parent can show to the user."""
        sys.stdout = sys.stderr = self._output
        for key in dropped:
            self.engines.pop(key, None)
        try:
            return method(self, *arguments), None
        except (MinesweeperError, Contradiction) as raised:
            error = raised
        except BaseException as raised:
            error = fault(self.source, raised)
        if isinstance(error, RuleError) and self.log.rule:
            return None, FiringError(error.note.text, *error.note.remedies)
        return None, error

    def load(
        self, rule_file: tuple[str, str] | None, compiler: Callable[[str, str], RuleSet]
    ) -> tuple[object, ...]:
        rules = self.rules = compiler(*rule_file) if rule_file else builtin_rules()
        return rules.source, rules.descriptions, rules.asks

    def start(
        self, key: int, snapshot: BoardSnapshot, disabled: Collection[str], matcher: str
    ) -> None:
        self.engines[key] = self.rules.start(Board.of(*snapshot), disabled, matcher)

    def on_rules(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(self.rules, *arguments)

    def on_engine(
        self, key: int, told: list[Mapping[int, int]], function: Callable[..., Any], *arguments: Any
    ) -> tuple[Any, bool]:
        engine = self.engines[key]
        for changes in told:
            engine.tell(changes)
        return function(engine, *arguments), engine.halted

    def fire(self, key: int, told: list[Mapping[int, int]]) -> tuple[Firing | None, bool]:
        return self.on_engine(key, told, self._fire)

    def fire_logged(self, engine: Engine) -> Firing | None:
        """Fire one rule, and name it in the log first."""
        if not (activation := engine.upcoming()):
            return None
        self.log.start_firing(activation.rule)
        return engine.fire()

    def _fire(self, engine: Engine) -> Firing | None:
        firing = self.fire_logged(engine)
        if firing and firing.derived:
            derived = (each._replace(slots=portable_slots(each.slots)) for each in firing.derived)
            firing.derived = tuple(derived)
        return firing


_host: Host


def _contradiction(message: str, squares: list[int]) -> Contradiction:
    error = Contradiction("", squares)
    error.args = (message,)
    return error


# Pickle would call its constructor with the message alone.
copyreg.pickle(Contradiction, lambda error: (_contradiction, (str(error), error.squares)))


def _open_host(log_path: str, source: str) -> None:
    global _host
    _host = Host(CrashLog(log_path), source)
    _host.log.record_tracebacks()


def _serve(dropped: list[int], method: object, arguments: tuple[Any, ...]) -> Outcome:
    return _host.serve(dropped, unpacked(method), arguments)


class _LoggedOutput(io.TextIOBase):
    """The child's standard output and standard error."""

    def __init__(self, log: CrashLog) -> None:
        self._log = log

    def write(self, text: str) -> int:
        self._log.add_printed(text)
        return len(text)


def _facts(engine: Engine) -> list[FactRecord]:
    return list(map(_portable, engine.facts()))


def _fact_changes(engine: Engine) -> list[FactChange]:
    return [change._replace(record=_portable(change.record)) for change in engine.fact_changes()]


def _portable(fact: FactRecord) -> FactRecord:
    return fact if fact.template in JESS_SLOTS else fact._replace(slots=portable_slots(fact.slots))


def portable_slots(slots: Mapping[str, object]) -> dict[str, object]:
    """Return the slots with plain values, because the parent lacks the rule file's classes."""
    return {name: _portable_value(value) for name, value in slots.items()}


def _portable_value(value: Any) -> object:
    if type(value) is int or (type(value) is tuple and set(map(type, value)) <= {int}):
        return value
    if type(value) is frozenset and set(map(type, value)) <= {int}:
        return tuple(sorted(value))
    value = json.loads(json.dumps(plain_value(value)))
    return tuple(value) if type(value) is list else value
