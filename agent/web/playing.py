"""Moves, firings and going back. A hidden mine reaches the page at one place only: `_ending`."""

from collections.abc import Iterator
from time import monotonic

from agent.errors import BadInput
from agent.game.chains import is_derivation
from agent.game.position import Square
from agent.game.record import Turn
from agent.play.session import Mode, Session
from agent.web import asked
from agent.web.drafts import symbols_of
from agent.web.drawing import firing_state
from agent.web.parts import Json, Part
from agent.web.tab import Tab
from rules.kit.facts import FLAGGED_MINE
from rules.kit.geometry import Grid

_BURST_SECONDS = 0.1  # of firing at full speed, before the page is given a turn to draw


def tab_state(tab: Tab) -> Json:
    position, session, turn = tab.position, tab.session, tab.sheet.turn
    turns = turn + len(session.undone if session else ())
    state: Json = {
        "name": tab.name,
        "comments": position.comments,
        "rows": position.rows,
        "cols": position.cols,
        "mines": position.mines,
        "cut": sorted(position.cut),
        "board": "".join(symbols_of(position)),
        "playable": session is not None,
        "turn": turn,
        "turns": turns,
        "canUndo": bool(turn or tab.earlier),
        "canRedo": bool(turn < turns or tab.later),
        "sheet": tab.sheet.id,
        "sheets": [{"id": each.id, "name": each.name, "turn": each.turn} for each in tab.sheets],
        "ruleFile": tab.rulebook.path,
        "ruleError": tab.rulebook.error,
        "printed": tab.work.rules.take_printed(),  # by an action that failed, or outside any
    }
    if session:
        state.update(_ending(session), start=session.start)
        if turn:
            state.update(_last(session.turns[-1], position.grid))
    return state


def _ending(session: Session) -> Json:
    if not session.outcome:
        return {"outcome": None}
    loss = session.loss._asdict() if session.loss else None
    return {"outcome": session.outcome, "loss": loss, "mineIds": sorted(session.minefield.mine_ids)}


def _last(turn: Turn, grid: Grid) -> Json:
    if turn.firing:
        firing = firing_state(turn.firing, turn.changes, turn.loss.square if turn.loss else None)
        return {"firing": {**firing, "printed": turn.printed, "derivation": is_folded(turn)}}
    assert turn.click
    square = grid.id(turn.click.row, turn.click.col)
    opened = sum(shown >= 0 for shown in turn.changes.values())
    return {"click": {"action": turn.action, "square": square, "opened": opened}}


def is_folded(turn: Turn) -> bool:
    """Whether it is a derivation with nothing to show, which Step passes unless asked not to."""
    return bool(turn.firing and is_derivation(turn.firing) and not turn.printed)


def _passes(turn: Turn) -> bool:
    return is_folded(turn) and not asked.flag("derivations")


def _advance(tab: Tab, mode: Mode, until: Square | None = None) -> Iterator[Turn]:
    """Yield each turn that the rules play. The page's Stop button can end this between turns."""
    game = tab.game
    game.breakpoints.rules = set(tab.settings.get("breaks", ()))
    for _ in game.advance(mode, until=until, anyway=asked.flag("anyway")):
        yield game.turns[-1]
        tab.work.report("")


def _stop_state(game: Session) -> Json:
    if not (stop := game.stop):
        return {}
    if stop.doubt:
        return {"doubt": {**stop.doubt._asdict(), "canGoOn": stop.kind == "doubt"}}
    return {"paused" if stop.kind == "breakpoint" else "stalled": stop.cause}


def _step(tab: Tab) -> Json:
    """Play up to the next firing that the page shows. With `burst`, play on for a moment.

    The page paces a run by asking for one step at a time, with `running`.
    """
    end = monotonic() + asked.flag("burst") * _BURST_SECONDS
    if asked.flag("running"):
        for turn in _advance(tab, "run"):
            if monotonic() >= end and not _passes(turn):
                break
    else:
        while (turns := list(_advance(tab, "step"))) and _passes(turns[0]):
            pass
    return _stop_state(tab.game)


def _combinations(tab: Tab) -> Json:
    list(_advance(tab, "combinations"))
    return _stop_state(tab.game)


def _run_until(tab: Tab) -> Json:
    list(_advance(tab, "run", _square()))
    return _stop_state(tab.game)


def _hint(tab: Tab) -> Json:
    if not (advice := tab.game.advice()):
        raise BadInput("There is no move to hint at.")
    return {
        "hint": firing_state(advice.firing, {}),
        "doubt": advice.doubt and advice.doubt._asdict(),
    }


def _undo(tab: Tab) -> None:
    if earlier := tab.earlier:
        tab.sheet, earlier.left_at = earlier, earlier.turn
    elif game := tab.session:
        turn = len(game.turns) - 1
        while turn > 0 and _passes(game.turns[turn - 1]):
            turn -= 1
        game.go_to(turn)


def _redo(tab: Tab) -> None:
    if later := tab.later:
        tab.sheet = later
    elif game := tab.session:
        while game.redo() and _passes(game.turns[-1]):
            pass


def _go_to(tab: Tab) -> None:
    """A turn, or another of the tab's boards."""
    if wanted := asked.text("sheet"):
        tab.sheet = next((sheet for sheet in tab.sheets if sheet.id == wanted), tab.sheet)
    elif tab.session:
        tab.session.go_to(asked.number("turn"))


def _lift(tab: Tab) -> None:
    position = tab.position
    for square in asked.numbers("squares"):
        if position.status[square : square + 1] == (FLAGGED_MINE,):
            tab.game.flag(*position.grid.pair(square))


def _square() -> tuple[int, int]:
    return asked.number("row"), asked.number("col")


PART = Part(
    "playing",
    actions={
        "reveal": lambda tab: tab.game.reveal(*_square()),
        "flag": lambda tab: tab.game.flag(*_square()),
        "lift": _lift,
        "step": _step,
        "combinations": _combinations,
        "debug-run": _run_until,
        "hint": _hint,
        "undo": _undo,
        "redo": _redo,
        "goto": _go_to,
    },
)
