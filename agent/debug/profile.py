"""Counts each rule's firings and moves, and times its action."""

from collections import Counter
from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

from agent.engine.api import Listener, Phase
from agent.engine.options import Options
from agent.game.firing import Firing


class RuleProfile(NamedTuple):
    rule: str
    firings: int
    moves: int
    seconds: float


class Profile(Listener):
    """`matching` is the time spent on updating facts and matching, which the rules share."""

    def __init__(self) -> None:
        self.firings: Counter[str] = Counter()
        self.moves: Counter[str] = Counter()
        self.seconds: dict[str, float] = {}
        self.matching = 0.0
        self._began = 0.0

    def timing(self, options: Options) -> Options:
        """Return the same options, with engines that record their time here."""
        for rule in options.enabled:
            self.seconds.setdefault(rule, 0.0)
        return options.changed(listeners=(*options.listeners, self))

    def before(self, phase: Phase) -> None:
        self._began = perf_counter()

    def after(self, phase: Phase, firing: Firing | None = None) -> None:
        seconds = perf_counter() - self._began
        if firing:
            self.seconds[firing.rule] = self.seconds.get(firing.rule, 0.0) + seconds
        else:
            self.matching += seconds

    def count(self, firings: Iterable[Firing]) -> None:
        for firing in firings:
            self.firings[firing.rule] += 1
            self.moves[firing.rule] += len(firing.squares)

    def add(self, other: "Profile") -> None:
        self.firings.update(other.firings)
        self.moves.update(other.moves)
        self.matching += other.matching
        for rule, seconds in other.seconds.items():
            self.seconds[rule] = self.seconds.get(rule, 0.0) + seconds

    @property
    def rows(self) -> list[RuleProfile]:
        """One row for each rule, the slowest first. Rules that never fired are there too."""
        return [
            RuleProfile(rule, self.firings[rule], self.moves[rule], round(seconds, 6))
            for rule, seconds in sorted(self.seconds.items(), key=lambda item: -item[1])
        ]

    def to_json(self) -> dict[str, object]:
        return {"rules": [row._asdict() for row in self.rows], "matching": round(self.matching, 6)}
