"""Wraps a rule set, in the process that runs it, to see what it borrows and how long it takes."""

import gc
import sys
from collections.abc import Callable, Collection, Mapping
from time import perf_counter, process_time
from typing import Any, TypeVar, cast

from agent.check.borrowing import Tripwires
from agent.engine.api import Activation, Engine, Fired, RuleSet
from agent.engine.loader import compile_rules
from rules.kit.board import Board

if sys.platform != "win32":
    from resource import RUSAGE_SELF, getrusage

Out = TypeVar("Out")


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


class Metered:
    def __init__(self, rules: RuleSet, tripwires: Tripwires) -> None:
        self.rules, self.tripwires = rules, tripwires
        self.seconds, self.timing = 0.0, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rules, name)

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> "_MeteredEngine":
        self.tripwires.take()
        return _MeteredEngine(self.timed(self.rules.start, board, disabled, matcher), self)

    def timed(self, function: Callable[..., Out], *arguments: Any) -> Out:
        """Processor time, which other work on the machine hardly changes.

        A call that sleeps, or waits for another process, is charged the time on the clock.
        """
        if not self.timing:
            return function(*arguments)
        waits, clock, processor = _waits(), perf_counter(), process_time()
        try:
            return function(*arguments)
        finally:
            used, passed = process_time() - processor, perf_counter() - clock
            self.seconds += used if _waits() == waits else passed


def _waits() -> int:
    if sys.platform == "win32":
        return 0
    return getrusage(RUSAGE_SELF).ru_nvcsw


class _MeteredEngine:
    def __init__(self, engine: Engine, rules: Metered) -> None:
        self._engine, self._rules = engine, rules

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def tell(self, changes: Mapping[int, int]) -> None:
        self._rules.timed(self._engine.tell, changes)

    def upcoming(self) -> Activation | None:
        return self._rules.timed(self._engine.upcoming)

    def fire(self) -> Fired | None:
        if fired := self._rules.timed(self._engine.fire):
            fired.draft.borrowed += self._rules.tripwires.take()
        return fired
