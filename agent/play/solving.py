"""Lets the rules play a minefield from its start to its end."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from agent.debug.lint import with_warnings
from agent.debug.profile import Profile
from agent.engine.options import Options
from agent.errors import BadInput, Remedy
from agent.game.firing import Firing, Move, chains
from agent.game.game import Starts, Turn
from agent.game.minefield import Minefield, playable
from agent.game.position import Position, Square
from agent.play.analysis.flags import assumptions
from agent.play.session import Session
from agent.play.stalls import stall_cause as stall_cause
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.combinations import Combinations
from rules.kit.words import places


@dataclass(frozen=True)
class Result:
    """How a game ended. `reason` says why, if it was not solved. `position` is the final one."""

    outcome: str
    reason: str
    position: Position
    start: Square | None
    seconds: float
    turns: list[Turn] = field(repr=False)
    starts: tuple[Square, ...] = ()
    _by_salience: tuple[str, ...] = field(default=(), repr=False)  # the names of the rules

    @property
    def fired(self) -> list[Firing]:
        return [turn.firing for turn in self.turns if turn.firing]

    @property
    def moves(self) -> list[Move]:
        return [move for firing in self.fired for move in firing.moves]

    @property
    def firings(self) -> dict[str, int]:
        return dict(Counter(firing.rule for firing in self.fired))

    @property
    def guesses(self) -> int:
        return sum(firing.guesses for firing in self.fired)

    @property
    def hardest(self) -> str | None:
        """The hardest technique that made a move, or the user's rule that led to one.

        A user's rule counts as harder than every technique before `combinations`. Of two such
        rules, the one with the lower salience is the harder.
        """
        fired = self.fired
        used = {firing.rule for firing in fired if firing.squares}
        if own := [rule for rule in self._by_salience if rule not in TECHNIQUE_OF]:
            for at, behind in chains(fired).items():
                used.update(fired[each].rule for each in behind if fired[at].rule not in own)
        order = list(TECHNIQUES)
        at = order.index(Combinations.technique)
        order[at:at] = own
        names = {TECHNIQUE_OF.get(rule, rule) for rule in used}
        return next((name for name in reversed(order) if name in names), None)

    def to_json(self) -> dict[str, object]:
        return {
            "outcome": self.outcome,
            "rows": self.position.rows,
            "cols": self.position.cols,
            "mines": self.position.mines,
            "seconds": round(self.seconds, 6),
            "guesses": self.guesses,
            "start": self.start,
            **({"starts": self.starts} if len(self.starts) > 1 else {}),
            "firings": self.firings,
            "moves": [
                {**move._asdict(), **({"proof": proof.to_json(flags)} if move.certain else {})}
                for move, (proof, flags) in zip(self.moves, assumptions(self.position, self.turns))
            ],
            "board": self.position.to_rows(),
            "reason": self.reason or None,
        }


def solve(minefield: Minefield, *, start: Starts = None, **options: Any) -> Result:
    """Let the rules play until the field is solved or lost, or until they stall.

    The `options` are the keywords of `Options.of`, as listed in docs/api.md.
    """
    return play_out(with_warnings(Options.of(**options)), minefield, start)[0]


def play_out(
    options: Options,
    minefield: Minefield,
    start: Starts = None,
    engine_on: bool = True,
    drive: Callable[[Session], str] | None = None,
) -> tuple[Result, Session]:
    """`drive` stands in for stepping to the end. It returns why it stopped early, if it did."""
    refuse_wrong_flags(minefield)
    began = perf_counter()
    session = Session.using(options, minefield, start)
    stopped = drive(session) if engine_on and drive else ""
    if engine_on and not drive:
        session.finish()
    seconds = perf_counter() - began
    if session.outcome:
        reason = session.loss.cause if session.loss else ""
    elif engine_on:
        reason = stopped or str(stall_cause(session))
    else:
        reason = "The engine is off. Use --engine on to let the rules play."
    outcome = session.outcome or "stalled"
    game = session.position, session.start, seconds, session.turns, session.starts
    return Result(outcome, reason, *game, tuple(options.rules.descriptions)), session


def profile_of(options: Options, minefield: Minefield) -> Profile:
    """Profile a separate game on this minefield, played until the rules stop."""
    profile = Profile()
    session = Session.using(profile.timing(options), minefield)
    session.trace.sink = lambda event: None
    profile.count(session.run())
    return profile


def refuse_wrong_flags(minefield: Minefield) -> None:
    if wrong := playable(minefield).wrong_flags():
        squares = "a safe square" if len(wrong) == 1 else "safe squares"
        where = places(wrong, minefield.position.grid)
        raise BadInput(
            f"there is a flag on {squares}, {where}",
            Remedy("ignore_flags", None, "To lift all flags"),
        )
