"""Plays a board for a while, and then asks why a rule does not fire."""

from dataclasses import dataclass, field
from typing import Any

from agent.debug import why_not as debugger
from agent.debug.lint import with_warnings
from agent.debug.why_not import Past, Verdict, rule_named, run_watching
from agent.engine.options import Options
from agent.errors import BadInput
from agent.game.game import Starts
from agent.game.minefield import Puzzle, playable, position_of
from agent.game.position import Position, Square, square_id
from agent.play.session import Session
from rules.kit.words import count


@dataclass(frozen=True)
class WhyNot:
    """Why a rule does not fire on `position`, which the game reached `after` so many firings.

    If the rule came nearer to firing before that, `earlier` is the number of firings to ask about.
    """

    verdict: Verdict
    position: Position = field(repr=False)
    after: int = 0
    earlier: int | None = None
    starts: tuple[Square, ...] = ()  # the squares that were opened to start the game

    @property
    def state(self) -> str:
        return self.verdict.state

    @property
    def why(self) -> str:
        return self.verdict.why

    @property
    def heading(self) -> str:
        return f"{self.verdict.rule} in {self.verdict.file}, after {count(self.after, 'firing')}"

    def to_json(self) -> dict[str, object]:
        return {**self.verdict.to_json(self.position.grid), "after": self.after}

    def __repr__(self) -> str:
        return f"{self.heading}: {self.why}"


def why_not(
    rule: str,
    board: Puzzle,
    *,
    square: Square | None = None,
    after: int | None = None,
    start: Starts = None,
    **options: Any,
) -> WhyNot:
    """Let the rules play until they stop, or for `after` firings, and say why one does not fire.

    The `options` are the keywords of `Options.of`, as listed in docs/api.md.
    """
    if after is not None and (type(after) is not int or after < 0):
        raise BadInput(f"after must be a number of firings, from 0, not {after!r}")
    return ask(with_warnings(Options.of(**options)), rule, board, square, after, start)


def ask(
    options: Options,
    name: str,
    board: Puzzle,
    place: Square | None,
    after: int | None,
    start: Starts,
) -> WhyNot:
    """A position cannot be played, as its mines are not known. It is asked about as it is."""
    rule = rule_named(name, options.rules)
    square = None if place is None else square_id(place, position_of(board).grid)
    if isinstance(board, Position) and not after:
        return WhyNot(debugger.why_not(options.start(board), options, rule, square, Past()), board)
    session = Session.using(options, playable(board), start)
    past = run_watching(session, rule, after)
    verdict = debugger.why_not(session.engine, options, rule, square, past)
    too_late = verdict.state == "blocked" and after is None and (past.outcome or past.nearest)
    earlier = past.nearest if too_late else None
    return WhyNot(verdict, session.position, len(session.firings), earlier, session.starts)
