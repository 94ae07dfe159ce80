"""Counts each rule's firings and moves, and times its matching and its action."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from time import perf_counter
from typing import Any, cast

from agent.engine.api import Engine, Listener, MatchingCost, Phase
from agent.engine.experta.engine import ExpertaEngine
from agent.engine.experta.matcher import TIMED, TimedMatcher
from agent.engine.options import Options
from agent.engine.worker import SubprocessEngine
from agent.game.firing import Firing


@dataclass
class RuleProfile:
    """`seconds` is the time in its action. `matching` and `tried` are None if they are unknown."""

    rule: str
    firings: int = 0
    moves: int = 0
    seconds: float = 0.0
    matching: float | None = None
    tried: int | None = None
    advice: str | None = None

    def add(self, other: "RuleProfile") -> None:
        self.firings += other.firings
        self.moves += other.moves
        self.seconds += other.seconds
        if other.matching is not None:
            self.matching = (self.matching or 0.0) + other.matching
        if other.tried is not None:
            self.tried = (self.tried or 0) + other.tried
        self.advice = self.advice or other.advice


class Profile(Listener):
    """`matching` is all the time spent on updating facts and matching, for all the rules."""

    def __init__(self) -> None:
        self.matching = 0.0
        self._rows: dict[str, RuleProfile] = {}
        self._engines: list[Engine] = []
        self._began = 0.0

    def timing(self, options: Options) -> Options:
        """Return the same options, with engines that record their time here."""
        for rule in options.enabled:
            self._row(rule)
        matcher = TIMED if options.matcher == "indexed" else options.matcher
        return options.changed(matcher=matcher, listeners=(*options.listeners, self))

    def attached(self, engine: Engine) -> None:
        self._engines.append(engine)
        _costs_of(engine)  # CLIPS may still hold the counts of an earlier game.

    def before(self, phase: Phase) -> None:
        self._began = perf_counter()

    def after(self, phase: Phase, firing: Firing | None = None) -> None:
        seconds = perf_counter() - self._began
        if firing:
            self._row(firing.rule).seconds += seconds
        else:
            self.matching += seconds

    def count(self, firings: Iterable[Firing]) -> None:
        """Count the firings of a game, and then collect what its engines have spent on matching."""
        for firing in firings:
            self._row(firing.rule).add(RuleProfile(firing.rule, 1, len(firing.squares)))
        while self._engines:
            for cost in _costs_of(self._engines.pop()):
                row = RuleProfile(cost.rule, 0, 0, 0.0, cost.seconds, cost.tried, _advice(cost))
                self._row(cost.rule).add(row)

    def add(self, other: "Profile") -> None:
        self.matching += other.matching
        for row in other.rows:
            self._row(row.rule).add(row)

    @property
    def rows(self) -> list[RuleProfile]:
        """One row for each rule, the slowest first. Rules that never fired are there too."""
        return sorted(self._rows.values(), key=_cost, reverse=True)

    @property
    def shared(self) -> float:
        """The part of `matching` that is charged to no rule."""
        return max(self.matching - sum(row.matching or 0.0 for row in self.rows), 0.0)

    def to_json(self) -> dict[str, object]:
        times = {"matching": self.matching, "shared": self.shared}
        return {"rules": [_rounded(asdict(row)) for row in self.rows], **_rounded(times)}

    def _row(self, rule: str) -> RuleProfile:
        if rule not in self._rows:
            self._rows[rule] = RuleProfile(rule)
        return self._rows[rule]


def _costs_of(engine: Engine) -> list[MatchingCost]:
    if isinstance(engine, ExpertaEngine):
        matcher = engine.knowledge.matcher
        return matcher.costs() if isinstance(matcher, TimedMatcher) else []
    if isinstance(engine, SubprocessEngine):
        return []
    from agent.debug.clips_costs import matching_costs  # It needs the clips extra.

    return matching_costs(cast(Any, engine))


def _cost(row: RuleProfile) -> tuple[float, int]:
    return row.seconds + (row.matching or 0.0), row.tried or 0


def _rounded(values: Mapping[str, object]) -> dict[str, object]:
    return {key: round(v, 6) if isinstance(v, float) else v for key, v in values.items()}


def _advice(cost: MatchingCost) -> str | None:
    if cost.tried is None:
        return (
            f"Rule {cost.rule} cannot be indexed, so it is left to stock Rete, and that slows the "
            "other rules too. docs/matcher.md lists the conditions that cause this."
        )
    if cost.unlinked < 2 or not cost.tried:
        return None
    each = {2: "pair of", 3: "triple of"}.get(cost.unlinked, f"set of {cost.unlinked}")
    cause = f"Rule {cost.rule} tries every {each} facts, because its patterns are not linked."
    if cost.seconds is None:  # It is a Jess rule. CLIPS matches every salience at once.
        return (
            f"{cause} If two patterns must share a square, give it one variable in both, as in "
            "(surroundingUnknowns $? ?x $?)."
        )
    return (
        f"{cause} If two patterns must share a square, link their variables with "
        'OVERLAP("a", "b"). Or give the rule a lower salience, so that it is matched only '
        "when the rules above it are stuck."
    )
