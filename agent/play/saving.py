"""Converts a session's whole game to JSON and back, without running any rule."""

from typing import Any

from agent.engine.api import FactRecord
from agent.engine.dump import fact_json
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.game.firing import Firing
from agent.game.game import Game, Turn
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play.session import Session
from rules.kit.board import Clue
from rules.kit.hooks import Conclusion, Derived

_VERSION = 1


def to_json(session: Session) -> dict[str, Any]:
    """Return the game as JSON. It includes the mines, and the turns that were undone."""
    game, given = session.game, session.game.given
    return {
        "version": _VERSION,
        "board": given.position.to_rows(),
        "comments": given.position.comments,
        "mines": sorted(given.mine_ids),
        "start": given.start,
        "lost_at": given.lost_at,
        "opened": session.starts,
        "turns": [_turn_json(turn) for turn in [*game.turns, *reversed(game.undone)]],
        "played": len(game.turns),
        "restarts": game.restarts,
    }


def from_json(data: Any, options: Options, listen: bool = False) -> Session:
    """Restore a game. If the rules now fire differently, they restart from its position."""
    try:
        if data["version"] != _VERSION:
            raise ValueError("it was saved by another version of this program")
        position = Position.from_rows(data["board"], len(data["mines"]))
        start, lost_at = (data[key] and tuple(data[key]) for key in ("start", "lost_at"))
        given = Minefield(position, frozenset(data["mines"]), start, lost_at)
        opened = [tuple(square) for square in data["opened"]]
        session = Session.using(options, given.with_comments(*data["comments"]), opened, listen)
        game = session.game
        game.timed = False
        first = data["turns"][:1]
        kept = len(game.turns) if first == list(map(_turn_json, game.turns)) else 0
        game.go_to(kept)  # A game that opened as lost keeps that turn, unless it was undone.
        game.course = False  # The turns may continue after the course's rule would call a win.
        for turn in data["turns"][kept:]:
            _play(game, turn)
        game.course = options.course
        game.go_to(data["played"])
        game.restarts = sorted({0, *map(int, data["restarts"])})
    except (MinesweeperError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"this saved game cannot be read: {error}") from None
    return session


def _turn_json(turn: Turn) -> dict[str, Any]:
    if turn.click:
        return {"click": turn.click.action, "square": [turn.click.row, turn.click.col]}
    firing = turn.firing
    assert firing
    return {
        "rule": firing.rule,
        "facts": firing.facts,
        "draft": [firing.premises, firing.certain, firing.note, firing.borrowed],
        "conclusions": firing.conclusions,
        "derived": [
            [fact, template, fact_json(FactRecord(fact, template, {**slots}))["slots"], clues]
            for fact, template, slots, clues in firing.derived
        ],
        "printed": firing.printed,
        "aside": turn.aside,
    }


def _play(game: Game, turn: dict[str, Any]) -> None:
    if "click" in turn:
        (game.flag if turn["click"] == "flag" else game.reveal)(*turn["square"])
        return
    premises, certain, note, borrowed = turn["draft"]
    firing = Firing(turn["rule"], tuple(turn["facts"]), tuple(premises), game.grid)
    firing.certain, firing.note, firing.borrowed = certain, note, tuple(borrowed)
    firing.printed = turn["printed"]
    firing.conclusions = [
        Conclusion(tuple(mines), tuple(safe), _clues(clues), *rest)
        for mines, safe, clues, *rest in turn["conclusions"]
    ]
    firing.derived = tuple(
        Derived(fact, template, slots, _clues(clues))
        for fact, template, slots, clues in turn["derived"]
    )
    game.play(firing, turn["aside"])


def _clues(clues: list[Any]) -> tuple[Clue, ...]:
    return tuple(Clue(square, shown, tuple(ids), missing) for square, shown, ids, missing in clues)
