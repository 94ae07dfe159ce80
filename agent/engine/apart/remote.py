"""The parent's side: a rule set and engines that pass each call on to the child."""

import os
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from math import inf
from operator import methodcaller
from threading import RLock
from time import monotonic
from typing import Any, TypeVar

from agent.engine.apart import child
from agent.engine.apart.child import MOST_PRINTED, Host, Sight
from agent.engine.apart.process import Child
from agent.engine.api import (
    Activation,
    Asked,
    Engine,
    FactChange,
    FactRecord,
    Matching,
    RuleSet,
    RuleWarning,
)
from agent.engine.loader import compile_rules, read_rules
from agent.game.firing import Firing
from rules.kit.board import Board
from rules.kit.survey import Contradiction

Out = TypeVar("Out")


class ApartRules:
    """The rules of a file, given as its name and text, or with None the built-in ones.

    One child serves every game. When it has ended, its engines raise `Interrupted`, and the
    next `start` gets a fresh one. `timeout` is in seconds, for each call on the child.
    With `wait` false, nothing is started until `load`, so another thread can `stop` that.
    The child makes the rule set by `compiler(name, text)`.
    """

    def __init__(
        self,
        rule_file: tuple[str, str] | None,
        timeout: float | None = None,
        wait: bool = True,
        compiler: Callable[[str, str], RuleSet] = compile_rules,
    ) -> None:
        self.rule_file = rule_file
        self.timeout = timeout
        self.source = rule_file[0] if rule_file else "the built-in rules"
        self.descriptions: dict[str, str] = {}
        self.warnings: Sequence[RuleWarning] = ()
        self.asks = False
        self._compiler = compiler
        self._printed = ""
        self._child: Child | None = None
        self._limit = inf, inf  # a deadline, and the seconds that it stands for
        self._keys = count()
        self._dropped: list[int] = []
        self._lock = RLock()
        if wait:
            self.load()

    @classmethod
    def of(cls, path: str | os.PathLike[str] | None, timeout: float | None = None) -> "ApartRules":
        name = None if path is None else os.fspath(path)
        return cls(None if name is None else (name, read_rules(name)), timeout)

    def load(self) -> Child:
        """Start a child and load the rules into it, unless one is running."""
        with self._lock:
            if self._child and self._child.alive:
                return self._child
            self.close()
            fresh = self._child = Child(self.source)
            self._finalizer = weakref.finalize(self, fresh.close)
            began = monotonic()
            try:
                fresh.wait_until_ready()
                self._limit = self._limit[0] + monotonic() - began, self._limit[1]
                loaded = self._ask(fresh, Host.load, self.rule_file, self._compiler)
            except BaseException:
                self.close()
                raise
            self.source, self.descriptions, self.warnings, self.asks = loaded
            return fresh

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> "ApartEngine":
        engine = ApartEngine(self, self.load(), key := next(self._keys), board)
        weakref.finalize(engine, self._dropped.append, key)
        self._ask(engine._child, Host.start, key, Sight.of(board), frozenset(disabled), matcher)
        return engine

    def call(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """`function(rule set, *arguments)`, in the child. It, they and its result must pickle."""
        result: Out = self._ask(self.load(), Host.on_rules, function, *arguments)
        return result

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        """A time limit on all the calls within, taken together."""
        before, self._limit = self._limit, min(self._limit, (monotonic() + seconds, seconds))
        try:
            yield
        finally:
            self._limit = before

    @property
    def firing(self) -> str:
        """The name of the rule that is firing now, if any. Any thread may ask."""
        return running.rule if (running := self._child) else ""

    def take_printed(self) -> str:
        """What was printed since this was last asked, but for what came back with a firing."""
        printed, self._printed = self._printed, ""
        return printed

    def stop(self) -> None:
        """End the child, from any thread. A call that is under way raises `Interrupted`."""
        if running := self._child:
            running.stop()

    def close(self) -> None:
        self.stop()
        with self._lock:
            if self._child:
                self._finalizer()
                self._child = None

    def __enter__(self) -> "ApartRules":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, running: Child, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
            allowed = self.timeout or inf
            limit = min(self._limit, (monotonic() + allowed, allowed))
            reply = running.ask((dropped, function, arguments), *limit)
            self._printed = (self._printed + reply.printed)[-2 * MOST_PRINTED :]
        if reply.error:
            raise reply.error
        if reply.conflict:
            conflict = Contradiction("", reply.conflict[1])
            conflict.args = reply.conflict[:1]
            raise conflict
        return reply.value


class ApartEngine(Engine):
    """`board` is the parent's own copy. What it is told goes along with the next call."""

    def __init__(self, rules: ApartRules, running: Child, key: int, board: Board) -> None:
        self.board = board
        self._halted = False
        self._rules, self._child, self._key = rules, running, key
        self._told: list[Mapping[int, int]] = []

    @property
    def halted(self) -> bool:
        return self._halted

    @property
    def alive(self) -> bool:
        return self._child.alive

    def call(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """`function(engine, *arguments)`, in the child. It, they and its result must pickle."""
        told, self._told = self._told, []
        result: Out
        result, self._halted = self._rules._ask(
            self._child, Host.on_engine, self._key, told, function, *arguments
        )
        return result

    def _tell(self, changes: Mapping[int, int]) -> None:
        self._halted = False
        self.board.update(changes)
        self._told.append(dict(changes))

    def _fire(self) -> Firing | None:
        rules = self._rules
        with rules._lock:
            earlier = rules.take_printed()
            try:
                if firing := self.call(child.fire):
                    firing.printed = rules.take_printed()
                return firing
            finally:
                rules._printed = earlier + rules._printed

    def _upcoming(self) -> Activation | None:
        waiting: Activation | None = self.call(methodcaller("upcoming"))
        return waiting

    def facts(self) -> list[FactRecord]:
        return self.call(child.facts)

    def agenda(self) -> list[Activation]:
        waiting: list[Activation] = self.call(methodcaller("agenda"))
        return waiting

    def fact_changes(self) -> list[FactChange]:
        return self.call(child.fact_changes)

    def asked(self) -> Asked:
        asked: Asked = self.call(methodcaller("asked"))
        return asked

    def matching(self, rule: str, about: Collection[int] | None = None) -> Matching:
        matching: Matching = self.call(methodcaller("matching", rule, about))
        return matching


def on_rules(rules: RuleSet, function: Callable[..., Out], *arguments: Any) -> Out:
    """`function(rules, *arguments)`, in whichever process the rules are."""
    if isinstance(rules, ApartRules):
        return rules.call(function, *arguments)
    return function(rules, *arguments)


def on_engine(engine: Engine, function: Callable[..., Out], *arguments: Any) -> Out:
    """`function(engine, *arguments)`, in whichever process the engine is."""
    if isinstance(engine, ApartEngine):
        return engine.call(function, *arguments)
    return function(engine, *arguments)
