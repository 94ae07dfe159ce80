"""Counts each rule's firings and moves, and times its action."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from agent.engine.api import Activation, Engine, Fired, RuleSet
from agent.engine.options import Setup
from agent.engine.relay import Relay
from agent.game.firing import Firing
from agent.game.minefield import Minefield
from agent.play.session import Session
from rules.kit.board import Board


class Row(NamedTuple):
    rule: str
    firings: int
    moves: int
    seconds: float


class Profile:
    """`matching` is the seconds spent on keeping facts and matching, which rules share."""

    def __init__(self) -> None:
        self.firings: Counter[str] = Counter()
        self.moves: Counter[str] = Counter()
        self.seconds: dict[str, float] = {}
        self.matching = 0.0

    def timing(self, setup: Setup) -> Setup:
        """The same setup, with engines that record their time here."""
        for rule in setup.enabled:
            self.seconds.setdefault(rule, 0.0)
        return setup._replace(rules=_TimedRules(setup.rules, self))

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
    def rows(self) -> list[Row]:
        """The slowest first. Rules that never fired are there too."""
        rules = sorted(self.seconds, key=lambda rule: -self.seconds[rule])
        return [Row(r, self.firings[r], self.moves[r], round(self.seconds[r], 6)) for r in rules]

    def to_json(self) -> dict[str, object]:
        rows = [row._asdict() for row in self.rows]
        return {"rules": rows, "matching": round(self.matching, 6)}


def before_firings(session: Session) -> Minefield:
    """The game as the rules first took it up, after the player's opening moves."""
    turns = session.turns
    first = next((at for at, turn in enumerate(turns) if turn.firing or turn.loss), len(turns))
    return replace(session.minefield, position=session.record.position_after(first), lost_at=None)


def profile_of(setup: Setup, minefield: Minefield) -> Profile:
    """Of a game of its own, played until the rules stop."""
    profile = Profile()
    session = Session.using(profile.timing(setup), minefield)
    session.trace.sink = lambda event: None
    profile.count(session.run())
    return profile


class _TimedRules:
    def __init__(self, rules: RuleSet, profile: Profile) -> None:
        self.source, self.descriptions = rules.source, rules.descriptions
        self.warnings, self.asks = rules.warnings, rules.asks
        self._rules, self._profile = rules, profile

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> Engine:
        began = perf_counter()
        engine = self._rules.start(board, disabled, matcher)
        self._profile.matching += perf_counter() - began
        return _Timed(engine, self._profile)


class _Timed(Relay):
    def __init__(self, engine: Engine, profile: Profile) -> None:
        super().__init__(engine)
        self._profile = profile

    def tell(self, changes: Mapping[int, int]) -> None:
        began = perf_counter()
        self.engine.tell(changes)
        self._profile.matching += perf_counter() - began

    def upcoming(self) -> Activation | None:
        began = perf_counter()
        waiting = self.engine.upcoming()
        self._profile.matching += perf_counter() - began
        return waiting

    def fire(self) -> Fired | None:
        self.upcoming()  # so that no matching is left to count as the action's
        seconds, began = self._profile.seconds, perf_counter()
        if fired := self.engine.fire():
            seconds[fired.rule] = seconds.get(fired.rule, 0.0) + perf_counter() - began
        return fired
