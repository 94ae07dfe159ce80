"""The long lists of the side panel, a page at a time: the turns, the facts and the agenda."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple, TypeVar

from flask import Response

from agent.engine.dump import activation_line, fact_line
from agent.game.chains import chains
from agent.game.record import Turn
from agent.web import asked
from agent.web.drawing import squares_of
from agent.web.parts import Json, Part
from agent.web.playing import is_folded
from agent.web.tab import Tab
from rules.kit.geometry import Grid
from rules.kit.words import places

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
    wanted, pages = asked.optional("page"), -(-len(items) // size)
    page = max(min(index // size if wanted is None else wanted, pages - 1), 0)
    return items[page * size : (page + 1) * size], {"page": page, "pages": pages}


def _history(tab: Tab) -> Json:
    """Turns that were undone are listed too."""
    session = tab.session
    turns = [*session.turns, *reversed(session.undone)] if session else []
    rows = list(_rows(turns, asked.flag("derivations")))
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
        acted = [act.square for act, _ in firing.proven]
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
    lines, wanted, square = find(tab), _bare(asked.text("filter")), asked.optional("square")
    matching = [line for line in lines if wanted in _bare(line[0])] if wanted else lines
    if asked.flag("download"):
        text = "".join(f"{line}\n" for line, _ in matching)
        return Response(text.encode(errors="replace"), mimetype="text/plain")
    index = next((at for at, (_, squares) in enumerate(matching) if square in squares), 0)
    shown, paging = _paged(matching, index, LINES_PAGE)
    return {"lines": shown, "matching": len(matching), "total": len(lines), **paging}


def _bare(text: str) -> str:
    """A line is padded into columns, which the page does not show."""
    return " ".join(text.lower().split())


PART = Part(
    "lists",
    views={
        "history": _history,
        "facts": partial(_lines, _fact_lines),
        "agenda": partial(_lines, _agenda_lines),
    },
)
