"""Moves, firings and going back. A hidden mine reaches the page at one place only: `_ending`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from time import monotonic
from typing import NamedTuple, TypeVar

from flask import Response

from agent.engine.dump import activation_line, fact_line
from agent.errors import BadInput
from agent.game.firing import chains
from agent.game.game import Turn
from agent.game.position import Square
from agent.play.session import Mode, Session
from agent.web import params
from agent.web.boards import symbols_of
from agent.web.drawing import firing_state, squares_of
from agent.web.params import Json
from agent.web.tab import Tab
from rules.kit.facts import FLAGGED_MINE
from rules.kit.geometry import Grid
from rules.kit.words import places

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
    return bool(turn.firing and turn.firing.is_derivation and not turn.printed)


def _passes(turn: Turn) -> bool:
    return is_folded(turn) and not params.flag("derivations")


def _advance(tab: Tab, mode: Mode, until: Square | None = None) -> Iterator[Turn]:
    """Yield each turn that the rules play. The page's Stop button can end this between turns."""
    game = tab.game
    game.breakpoints.rules = set(tab.settings.get("breaks", ()))
    for _ in game.advance(mode, until=until, anyway=params.flag("anyway")):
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
    end = monotonic() + params.flag("burst") * _BURST_SECONDS
    if params.flag("running"):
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
    if wanted := params.text("sheet"):
        tab.sheet = next((sheet for sheet in tab.sheets if sheet.id == wanted), tab.sheet)
    elif tab.session:
        tab.session.go_to(params.number("turn"))


def _lift(tab: Tab) -> None:
    position = tab.position
    for square in params.numbers("squares"):
        if position.status[square : square + 1] == (FLAGGED_MINE,):
            tab.game.flag(*position.grid.pair(square))


def _square() -> tuple[int, int]:
    return params.number("row"), params.number("col")


ACTIONS = {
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
}


HISTORY_PAGE = 100
LINES_PAGE = 600

Item = TypeVar("Item")
Lines = Sequence[tuple[str, list[int]]]  # each with the squares that it is about


class _Row(NamedTuple):
    """Of turns, from 1. Derivations that led to no move are `idle`, and share a row."""

    first: int
    last: int
    idle: bool


def _paged(items: Sequence[Item], index: int, size: int) -> tuple[Sequence[Item], Json]:
    """The page that is asked for, or else the one with `index`."""
    wanted, pages = params.optional("page"), -(-len(items) // size)
    page = max(min(index // size if wanted is None else wanted, pages - 1), 0)
    return items[page * size : (page + 1) * size], {"page": page, "pages": pages}


def _history(tab: Tab) -> Json:
    """Turns that were undone are listed too."""
    session = tab.session
    turns = [*session.turns, *reversed(session.undone)] if session else []
    rows = list(_rows(turns, params.flag("derivations")))
    now = len(session.turns) if session else 0
    shown, paging = _paged(rows, sum(row.last < now for row in rows), HISTORY_PAGE)
    grid = tab.position.grid
    return {"entries": [_entry(row, turns, grid) for row in shown], **paging}


def _rows(turns: list[Turn], unfolded: bool) -> Iterator[_Row]:
    fired = [(index, turn.firing) for index, turn in enumerate(turns) if turn.firing]
    links = chains([firing for _, firing in fired]).values()
    used = {fired[link][0] for chain in links for link in chain}
    idle = [not unfolded and is_folded(t) and at not in used for at, t in enumerate(turns)]
    for is_idle, run in groupby(range(1, len(turns) + 1), lambda turn: idle[turn - 1]):
        numbers = list(run)
        if is_idle:
            yield _Row(numbers[0], numbers[-1], True)
        else:
            yield from (_Row(number, number, False) for number in numbers)


def _entry(row: _Row, turns: list[Turn], grid: Grid) -> Json:
    turn = turns[row.last - 1]
    entry = {"first": row.first, "turn": row.last, "idle": row.idle, "derivation": is_folded(turn)}
    if firing := turn.firing:
        acted = [square for square, _ in firing.proven]
        asserted = ", ".join(f"f-{derived.fact}" for derived in firing.derived[:3])
        told = {"step": firing.step, "rule": firing.rule, "printed": turn.printed}
        return {**entry, **told, "squares": _few(acted, grid) or asserted}
    assert turn.click
    return {**entry, "rule": f"your {turn.action}", "squares": str(turn.click[2:])}


def _few(squares: list[int], grid: Grid) -> str:
    if len(squares) <= 2:
        return places(squares, grid) if squares else ""
    return f"{grid.pair(squares[0])}, {grid.pair(squares[1])} +{len(squares) - 2}"


def _fact_lines(tab: Tab) -> Lines:
    return [(fact_line(fact), squares_of(fact)) for fact in tab.engine.facts()]


def _agenda_lines(tab: Tab) -> Lines:
    engine = tab.engine
    squares = {fact.fact: squares_of(fact) for fact in engine.facts()}
    return [
        (activation_line(waiting), [s for fact in waiting.facts for s in squares.get(fact, ())])
        for waiting in engine.agenda()
    ]


def _lines(find: Callable[[Tab], Lines], tab: Tab) -> Json | Response:
    """By default, the page with the line about `square`."""
    lines, wanted, square = find(tab), _bare(params.text("filter")), params.optional("square")
    matching = [line for line in lines if wanted in _bare(line[0])] if wanted else lines
    if params.flag("download"):
        text = "".join(f"{line}\n" for line, _ in matching)
        return Response(text.encode(errors="replace"), mimetype="text/plain")
    index = next((at for at, (_, squares) in enumerate(matching) if square in squares), 0)
    shown, paging = _paged(matching, index, LINES_PAGE)
    return {"lines": shown, "matching": len(matching), "total": len(lines), **paging}


def _bare(text: str) -> str:
    """A line is padded into columns, which the page does not show."""
    return " ".join(text.lower().split())


VIEWS = {
    "history": _history,
    "facts": partial(_lines, _fact_lines),
    "agenda": partial(_lines, _agenda_lines),
}
