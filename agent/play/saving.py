"""A session's whole record as plain JSON, and back. Neither way runs a rule."""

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
from rules.kit.conclusion import Clue, Conclusion, Derived

_VERSION = 1


def to_json(session: Session) -> dict[str, Any]:
    """It holds the mines, and the turns that were undone too."""
    record, given = session.game, session.game.given
    return {
        "version": _VERSION,
        "board": given.position.to_rows(),
        "comments": given.position.comments,
        "mines": sorted(given.mine_ids),
        "start": given.start,
        "lost_at": given.lost_at,
        "opened": session.starts,
        "turns": [_turn_json(turn) for turn in [*record.turns, *reversed(record.undone)]],
        "played": len(record.turns),
        "restarts": record.restarts,
    }


def from_json(data: Any, setup: Options, listen: bool = False) -> Session:
    """If `setup` does not fire as the record has it, the rules start afresh where it stands."""
    try:
        if data["version"] != _VERSION:
            raise ValueError("another version wrote it")
        position = Position.from_rows(data["board"], len(data["mines"]))
        start, lost_at = (data[key] and tuple(data[key]) for key in ("start", "lost_at"))
        given = Minefield(position, frozenset(data["mines"]), start, lost_at)
        opened = [tuple(square) for square in data["opened"]]
        session = Session.using(setup, given.with_comments(*data["comments"]), opened, listen)
        record = session.game
        record.timed = False
        first = data["turns"][:1]
        kept = len(record.turns) if first == list(map(_turn_json, record.turns)) else 0
        record.go_to(kept)  # the loss that it was opened with, unless that was played over
        record.course = False  # the turns may go on past a win by the course's rule
        for turn in data["turns"][kept:]:
            _play(record, turn)
        record.course = setup.course
        record.go_to(data["played"])
        record.restarts = sorted({0, *map(int, data["restarts"])})
    except (MinesweeperError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"the record of this game cannot be read: {error}") from None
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


def _play(record: Game, turn: dict[str, Any]) -> None:
    if "click" in turn:
        (record.flag if turn["click"] == "flag" else record.reveal)(*turn["square"])
        return
    premises, certain, note, borrowed = turn["draft"]
    firing = Firing(turn["rule"], tuple(turn["facts"]), tuple(premises), record.grid)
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
    record.play(firing, turn["aside"])


def _clues(clues: list[Any]) -> tuple[Clue, ...]:
    return tuple(Clue(square, shown, tuple(ids), missing) for square, shown, ids, missing in clues)
