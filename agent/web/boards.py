"""Getting a board into a tab, and out of it."""

import json
from typing import Any

from flask import Response, request

from agent.bundled import testcases
from agent.errors import BadInput, Impossible, Note, Remedy
from agent.formats import writing
from agent.formats.options import Options
from agent.formats.reading import load, read
from agent.formats.registry import Reading, largest_file, readable, writable
from agent.game.minefield import PRESETS, Minefield, Puzzle, mine_counts, position_of
from agent.game.position import Position, check_size, edges
from agent.play.analysis.flags import certain_without_flags
from agent.play.making import new
from agent.play.making.no_guess import NEEDS
from agent.web import params
from agent.web.params import Json
from agent.web.review import keep_replay
from agent.web.tab import Tab
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

_COVERED = {"H": UNKNOWN, "m": UNKNOWN, "F": FLAGGED_MINE, "M": FLAGGED_MINE}


def symbols_of(position: Position) -> list[str]:
    symbols = list("".join(position.to_rows()))
    for square in position.doubt:
        symbols[square] = "?"
    return symbols


def draft_of(name: str, board: Puzzle, kind: str | None = None) -> Json:
    """A position can be drafted as a minefield: its flags are mines, and its numbers a guide."""
    position = position_of(board)
    symbols = symbols_of(position)
    if isinstance(board, Minefield):
        kind = "minefield"
        symbols = ["R" if symbol.isdigit() else symbol for symbol in symbols]
        for square in board.mine_ids:
            symbols[square] = "M" if symbols[square] == "F" else "m"
    elif kind == "minefield":
        symbols = [{"F": "M", "~": "R", "?": "H"}.get(symbol, symbol) for symbol in symbols]
    text, cols = "".join(symbols), position.cols
    return {
        "kind": kind or "position",
        "name": name,
        "comment": "\n".join(position.comments),
        "lines": [text[start : start + cols] for start in range(0, len(text), cols)],
        "mines": position.mines,
        "cut": sorted(position.cut),
        "start": board.start if isinstance(board, Minefield) else None,
    }


def is_sent() -> bool:
    return request.mimetype == "application/json"


def sent() -> Puzzle:
    """The board of the draft that came with this request."""
    try:
        return _board(json.loads(request.get_data()))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise BadInput("that is not a draft from the editor") from None


def _board(draft: dict[str, Any]) -> Puzzle:
    lines, comments = draft["lines"], tuple(draft["comment"].splitlines())
    rows, cols, symbols = len(lines), len(lines[0]), "".join(lines)
    check_size(rows, cols, 0)
    if draft["kind"] == "position":
        status = Position.from_rows(lines).status
        doubt = frozenset(square for square, symbol in enumerate(symbols) if symbol == "?")
        return Position(rows, cols, draft["mines"], status, comments, edges(draft["cut"]), doubt)
    mines = frozenset(square for square, symbol in enumerate(symbols) if symbol in "mM")
    counts = mine_counts(rows, cols, mines)
    status = tuple(_COVERED.get(symbol, counts[square]) for square, symbol in enumerate(symbols))
    position = Position(rows, cols, len(mines), status, comments)
    start = draft["start"] and (draft["start"][0], draft["start"][1])
    is_safe = start and position.grid.holds(*start) and position.grid.id(*start) not in mines
    return Minefield(position, mines, start if is_safe else None)


def choices() -> Json:
    """What the dialogs offer."""
    return {
        "presets": list(PRESETS.items()),
        "needs": NEEDS,
        "cases": [path.name for path in testcases()],
        "largest": largest_file(),
        "reads": [{"name": name, "summary": each.summary} for name, each in readable().items()],
        "writes": [
            {
                "name": name,
                "summary": each.summary,
                "extension": (*each.extensions, ".txt")[0],
                "positions": each.writer and each.writer.positions,
            }
            for name, each in writable().items()
        ],
    }


def _new(tab: Tab) -> None:
    size = params.number("rows"), params.number("cols"), params.number("mines")
    wishes = params.optional("seed"), params.flag("noGuess"), params.text("needs") or None
    field = tab.work.apart("Dealing", _deal, size, *wishes)
    tab.open(next((name.title() for name in PRESETS if PRESETS[name] == size), "Custom"), field)


def _deal(
    size: tuple[int, int, int], seed: int | None, no_guess: bool, needs: str | None
) -> Minefield:
    return new(*size, seed=seed, no_guess=no_guess, needs=needs)


def _open_case(tab: Tab) -> None:
    cases = {path.name: path for path in testcases()}
    if (name := params.text("name")) not in cases:
        raise BadInput("there is no such test case")
    tab.open(name, load(cases[name]))


def _name() -> str:
    """It is only a label."""
    return params.text("name")[:200] or "the upload"


def _uploaded(tab: Tab) -> tuple[Reading, Json]:
    """With what the page is told of it: what was assumed, and where it lies in a picture."""
    tab.work.report(f"Reading {_name()}")
    options = Options.of(params.optional("mines"), *map(params.text, ("format", "symbols", "cut")))
    reading = read(request.get_data(), _name(), options)
    notes, position = list(reading.notes), position_of(reading.boards[0])
    if reading.boards[1:]:
        notes.append(Note(f"{_name()} holds {len(reading.boards)} fields; this is the first."))
    if position.mines is None and not position.cut:
        lack = "With no total of mines there are no odds, only what the numbers prove."
        notes.append(Note(lack, (Remedy("mines", "N", "gives it"),)))
    backdrop = position.backdrop and position.backdrop.to_json()
    return reading, {"notes": [note.to_json() for note in notes], "backdrop": backdrop}


def _open(tab: Tab) -> Json:
    """A position that cannot be is sent back as a draft, for the editor to show why."""
    reading, told = _uploaded(tab)
    board = reading.boards[0]
    if params.flag("stray") and _is_empty(position_of(board)):
        raise BadInput(
            f"{_name()}: it has no mine to find, so it was not opened; Open will take it"
        )
    try:
        _check(tab, board)
    except Impossible as error:
        conflict = {"text": error.note.text, "squares": error.squares}
        return {**told, "draft": draft_of(_name(), board), "conflict": conflict}
    tab.open(_name(), board)
    keep_replay(tab, reading)
    return told


def _is_empty(position: Position) -> bool:
    """Almost any scrap of text can be read as a board like this."""
    return position.mines == 0 or min(position.status) >= 0


def _check(tab: Tab, board: Puzzle) -> None:
    if isinstance(board, Position):
        tab.work.apart("Checking the numbers", _fits, board, tab.setup.budget)


def _fits(position: Position, budget: int) -> None:
    certain_without_flags(position, budget)


def _draft(tab: Tab) -> Json:
    """Of an upload, or else of the tab's own board."""
    if request.method == "POST":
        reading, told = _uploaded(tab)
        return {"draft": draft_of(_name(), reading.boards[0]), **told}
    kind = "minefield" if params.text("kind") == "minefield" else "position"
    board = tab.board if kind == "minefield" else tab.position
    return {"draft": draft_of(tab.name, board, kind)}


def _use(tab: Tab) -> Json:
    """A draft that was not changed leaves the game as it is."""
    board = sent()
    now = tab.board if isinstance(board, Minefield) else tab.position
    if draft_of(_name(), board) == draft_of(tab.name, now):
        return {"notes": [Note("The board is unchanged, so the game goes on.").to_json()]}
    _check(tab, board)
    tab.open(_name(), board)
    return {}


def _save(tab: Tab) -> Response:
    """The editor's draft, if one is sent."""
    boards, format = (
        [sent() if is_sent() else tab.board],
        params.text("format", "mine"),
    )
    data, lost = writing.encode(boards, format)
    notes = [f"That format cannot hold {', or '.join(lost)}."] * bool(lost)
    notes += writing.warnings(boards, format)
    headers = {"X-Notes": json.dumps(notes)}
    return Response(data, mimetype="application/octet-stream", headers=headers)


ACTIONS = {"new": _new, "open": _open, "case": _open_case, "use": _use}
VIEWS = {"save": _save, "draft": _draft}
