"""Keeps the game that there is to review, and puts any click of it on show.

The position before a click becomes a board of the tab like any other. So odds, hints, facts, the
editor and saving all act on it, and the user can play on from it.
"""

from dataclasses import replace
from typing import Any

from agent.errors import BadInput
from agent.formats.registry import Reading
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.replay import Replay
from agent.review import player_revealed, recorded
from agent.web import params
from agent.web.params import Json
from agent.web.tab import OpenBoard, Tab


def keep_replay(tab: Tab, reading: Reading) -> None:
    """Keep the game that a file held, if it held one, so that it can be reviewed."""
    if reading.games:
        game = reading.games[0]
        tab.kept["saved" if game.saved else "replay"] = _stored(game)


def _stored(game: Replay) -> Json:
    position = game.given.position
    about = ("player", "mode", "seconds", "spent", "cautions", "lost_by")
    return {
        "field": [position.rows, position.cols, game.given.mine_squares],
        "start": position.status,
        "steps": [[turn.click, turn.aimed, list(turn.changes.items())] for turn in game.turns],
        **{key: getattr(game, key) for key in about},
    }


def _restored(field: list[Any], steps: list[Any], start: Any = None, **rest: Any) -> Replay:
    given = Minefield.from_mines(*field)
    if start:
        given = replace(given, position=replace(given.position, status=tuple(start)))
    game = Replay(given)
    for click, aimed, changes in steps:
        game.add_turn(click and Click(*click), aimed, dict(changes))
    vars(game).update(rest)
    return game


def _step_on_show(board: OpenBoard) -> int | None:
    """Return the step of a review that a board shows, unless the user has played on from it."""
    if "step" not in board.kept or not board.session:
        return None
    lost_at = board.session.game.given.lost_at  # A board that opens as lost has that one turn.
    is_as_opened = board.turn == bool(lost_at) and board.session.minefield.lost_at == lost_at
    return int(board.kept["step"]) if is_as_opened else None


def _source(tab: Tab) -> str | None:
    """Say what there is to review. A finished game comes before the replay that it was on."""
    has_ended = tab.session and tab.session.outcome and player_revealed(tab.session)
    if has_ended and _step_on_show(tab.current) is None:
        return "played"
    return next((source for source in ("replay", "saved") if source in tab.kept), None)


def _game_id(tab: Tab) -> str:
    board = tab.current
    return f"{board.id} {board.turn}" if _source(tab) == "played" else _replay_id(board)


def _replay_id(board: OpenBoard) -> str:
    return str(board.kept.get("game", board.id))


def review_state(tab: Tab) -> Json:
    source = _source(tab)
    reviewed = source and {"game": _game_id(tab), "step": _step_on_show(tab.current)}
    return {"review": source, "reviewed": reviewed}


def reviewed_game(tab: Tab) -> Replay:
    if not (source := _source(tab)):
        raise BadInput("There is nothing to review. Open a replay, or play a game to its end.")
    return recorded(tab.require_session()) if source == "played" else _restored(**tab.kept[source])


def asked_step(game: Replay, or_end: bool = False) -> int:
    if (step := params.number("step")) >= len(game.turns) + or_end:
        raise BadInput(f"the game has no step {step}")
    return step


def _before(game: Replay, step: int) -> Minefield:
    """Return the field before a step. If nothing is open yet, it starts at the first click."""
    aimed = game.turns[-1].aimed if game.turns and step == len(game.turns) else ()
    lost_at = next((game.grid.pair(square) for square in aimed if game.is_mine(square)), None)
    return Minefield(game.position_after(step), game.given.mine_ids, game.dealt.start, lost_at)


def _play_from(tab: Tab) -> None:
    """Play on from a click, as a new board that has no review."""
    game = reviewed_game(tab)
    step = asked_step(game)
    tab.open(f"{tab.name}, at click {step + 1}", _before(game, step))


def _show(tab: Tab) -> None:
    """Put a step on show. It replaces the other boards of this review that were only looked at."""
    game, game_id, name = reviewed_game(tab), _game_id(tab), tab.kept.get("name", tab.name)
    step = asked_step(game, or_end=True)
    place = f"click {step + 1}" if step < len(game.turns) else "the end"
    tab.open(f"{name}, at {place}", _before(game, step))
    tab.kept.update(replay=_stored(game), game=game_id, name=name, step=step)
    for board in tab.boards[:-1]:
        if "replay" in board.kept and _replay_id(board) == game_id and not _was_played(board):
            tab.boards.remove(board)


def _was_played(board: OpenBoard) -> bool:
    has_moves = board.turn and _step_on_show(board) is None
    return bool(has_moves or (board.session and board.session.undone))


ACTIONS = {"review-play": _play_from, "review-show": _show}
