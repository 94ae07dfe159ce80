"""The requests for moves, firings and undo, and the lists of turns, facts and activations.

Hidden mines reach the page only through `_ending`, when the game is over.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from time import monotonic
from typing import NamedTuple, TypeVar

from agent.engine.dump import activation_line, fact_line
from agent.errors import BadInput
from agent.game.firing import chains
from agent.game.game import Turn, rewound
from agent.game.position import Position, Square
from agent.play.session import Mode, Session
from agent.web import params
from agent.web.boards import symbols_of
from agent.web.drawing import firing_state, squares_of
from agent.web.params import File, Json
from agent.web.tab import Tab
from rules.kit.facts import FLAGGED_MINE
from rules.kit.geometry import Grid
from rules.kit.words import places

_BURST_SECONDS = 0.1  # how long the rules fire at full speed before the page draws
HISTORY_PAGE = 100
LINES_PAGE = 600
Item = TypeVar("Item")
Lines = Sequence[tuple[str, list[int]]]  # each with the squares that it is about


def tab_state(tab: Tab) -> Json:
    """Return what the page needs to draw the board and its last turn."""
    position, session, turn = tab.position, tab.session, tab.current.turn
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
        "sheet": tab.current.id,
        "sheets": [{"id": each.id, "name": each.name, "turn": each.turn} for each in tab.boards],
        "ruleFile": tab.rulebook.path,
        "ruleError": tab.rulebook.error,
        "printed": tab.work.rules.take_printed(),  # only what was printed outside a firing
    }
    if session:
        state.update(_ending(session), start=session.start)
        if turn:
            state.update(_last_turn(session.turns[-1], position))
    return state


def _ending(session: Session) -> Json:
    if not session.outcome:
        return {"outcome": None}
    loss = session.loss._asdict() if session.loss else None
    return {"outcome": session.outcome, "loss": loss, "mineIds": sorted(session.minefield.mine_ids)}


def _last_turn(turn: Turn, after: Position) -> Json:
    if turn.firing:
        lost_at = turn.loss.square if turn.loss else None
        firing = firing_state(turn.firing, rewound(after, [turn]), turn.changes, lost_at)
        return {"firing": {**firing, "printed": turn.printed, "derivation": is_folded(turn)}}
    assert turn.click
    square = after.grid.id(turn.click.row, turn.click.col)
    opened = sum(shown >= 0 for shown in turn.changes.values())
    return {"click": {"action": turn.action, "square": square, "opened": opened}}


def is_folded(turn: Turn) -> bool:
    """Say whether a turn only derived facts and printed nothing."""
    return bool(turn.firing and turn.firing.is_derivation and not turn.printed)


def _is_skipped(turn: Turn) -> bool:
    """Say whether Step, Undo and Redo skip this turn."""
    return is_folded(turn) and not params.flag("derivations")


def _advance(tab: Tab, mode: Mode, until: Square | None = None) -> Iterator[Turn]:
    """Yield each turn that the rules play. The page's Stop button can end this between turns."""
    session = tab.require_session()
    session.breakpoints.rules = set(tab.settings.get("breaks", ()))
    for _ in session.advance(mode, until=until, anyway=params.flag("anyway")):
        yield session.turns[-1]
        tab.work.report("")


def _stop_state(session: Session) -> Json:
    if not (stop := session.stop):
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
            if monotonic() >= end and not _is_skipped(turn):
                break
    else:
        while (turns := list(_advance(tab, "step"))) and _is_skipped(turns[0]):
            pass
    return _stop_state(tab.require_session())


def _combinations(tab: Tab) -> Json:
    list(_advance(tab, "combinations"))
    return _stop_state(tab.require_session())


def _run_until(tab: Tab) -> Json:
    list(_advance(tab, "run", params.square()))
    return _stop_state(tab.require_session())


def _hint(tab: Tab) -> Json:
    if not (advice := tab.require_session().advice()):
        raise BadInput("There is no hint, because the rules find no move.")
    return {
        "hint": firing_state(advice.firing, tab.position, {}),
        "doubt": advice.doubt and advice.doubt._asdict(),
    }


def _undo(tab: Tab) -> None:
    if earlier := tab.earlier:
        tab.current, earlier.left_at = earlier, earlier.turn
    elif session := tab.session:
        turn = len(session.turns) - 1
        while turn > 0 and _is_skipped(session.turns[turn - 1]):
            turn -= 1
        session.go_to(turn)


def _redo(tab: Tab) -> None:
    if later := tab.later:
        tab.current = later
    elif session := tab.session:
        while session.redo() and _is_skipped(session.turns[-1]):
            pass


def _go_to(tab: Tab) -> None:
    """Go to a turn, or to another of the tab's boards."""
    if wanted := params.text("sheet"):
        tab.current = next((each for each in tab.boards if each.id == wanted), tab.current)
    elif tab.session:
        tab.session.go_to(params.number("turn"))


def _lift(tab: Tab) -> None:
    position = tab.position
    for square in params.numbers("squares"):
        if position.status[square : square + 1] == (FLAGGED_MINE,):
            tab.require_session().flag(*position.grid.pair(square))


ACTIONS = {
    "reveal": lambda tab: tab.require_session().reveal(*params.square()),
    "flag": lambda tab: tab.require_session().flag(*params.square()),
    "lift": _lift,
    "step": _step,
    "combinations": _combinations,
    "debug-run": _run_until,
    "hint": _hint,
    "undo": _undo,
    "redo": _redo,
    "goto": _go_to,
}


class _Row(NamedTuple):
    """A row of the history. Turns count from 1, and `idle` derivations share one row.

    A derivation is idle if it led to no move.
    """

    first: int
    last: int
    idle: bool


def _paged(items: Sequence[Item], index: int, size: int) -> tuple[Sequence[Item], Json]:
    """Return the page that was asked for, or else the page that holds `index`."""
    wanted, pages = params.optional("page"), -(-len(items) // size)
    page = max(min(index // size if wanted is None else wanted, pages - 1), 0)
    return items[page * size : (page + 1) * size], {"page": page, "pages": pages}


def _history(tab: Tab) -> Json:
    """Return a page of the turns, including those that were undone.

    With `movesOnly`, it leaves out the derivations.
    """
    session = tab.session
    turns = [*session.turns, *reversed(session.undone)] if session else []
    rows = list(_rows(turns, params.flag("derivations")))
    if params.flag("movesOnly"):
        rows = [row for row in rows if not is_folded(turns[row.last - 1])]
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
        asserted = sorted(
            {square for derived in firing.derived for square in squares_of(derived, firing.grid)}
        )
        fired = {"step": firing.step, "rule": firing.rule, "printed": turn.printed}
        return {**entry, **fired, "squares": _short_list(acted or asserted, grid)}
    assert turn.click
    return {**entry, "rule": f"your {turn.action}", "squares": str(turn.click[2:])}


def _short_list(squares: list[int], grid: Grid) -> str:
    if len(squares) <= 2:
        return places(squares, grid) if squares else ""
    return f"{grid.pair(squares[0])}, {grid.pair(squares[1])} +{len(squares) - 2}"


def _fact_lines(tab: Tab) -> Lines:
    return [(fact_line(fact), squares_of(fact, tab.position.grid)) for fact in tab.engine.facts()]


def _agenda_lines(tab: Tab) -> Lines:
    engine = tab.engine
    squares = {fact.fact: squares_of(fact, tab.position.grid) for fact in engine.facts()}
    return [
        (activation_line(waiting), [s for fact in waiting.facts for s in squares.get(fact, ())])
        for waiting in engine.agenda()
    ]


def _lines(find: Callable[[Tab], Lines], tab: Tab) -> Json | File:
    """Return a page of the lines that match the filter: by default, the page about `square`."""
    lines, wanted, square = find(tab), _normalised(params.text("filter")), params.optional("square")
    matching = [line for line in lines if wanted in _normalised(line[0])] if wanted else lines
    if params.flag("download"):
        text = "".join(f"{line}\n" for line, _ in matching)
        return File(text.encode(errors="replace"), "text/plain; charset=utf-8")
    index = next((at for at, (_, squares) in enumerate(matching) if square in squares), 0)
    shown, paging = _paged(matching, index, LINES_PAGE)
    return {"lines": shown, "matching": len(matching), "total": len(lines), **paging}


def _normalised(text: str) -> str:
    """Return a text without capitals and without the padding that the page does not show."""
    return " ".join(text.lower().split())


VIEWS: dict[str, Callable[[Tab], Json | File]] = {
    "history": _history,
    "facts": partial(_lines, _fact_lines),
    "agenda": partial(_lines, _agenda_lines),
}
