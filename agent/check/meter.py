"""Wraps a rule set, in the process that runs it, to see what it borrows and how long it takes."""

import gc
import sys
from collections.abc import Collection
from time import perf_counter, process_time
from typing import Any, cast

from agent.check.borrowing import Tripwires
from agent.engine.api import Engine, Listener, Phase, RuleSet
from agent.engine.loader import compile_rules
from agent.game.firing import Firing
from rules.kit.board import Board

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
