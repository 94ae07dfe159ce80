"""The requests that deal, open, edit and save a board.

The editor holds a board as a draft: a symbol for each square, and the fields beside the board.
A position has `H`, `F`, digits, `~` for a safe square with no number, and `?` for one in doubt.
A minefield has `H`, `F`, `m` and `M` as in a .mine file, and `R` for a revealed square. A digit
in a minefield is also revealed, but it is only a guide: the real number follows from the mines.
"""

import json
from collections.abc import Callable
from typing import Any

from agent.bundled import testcases
from agent.errors import BadInput, Impossible, Note, Remedy
from agent.formats import writing
from agent.formats.reading import load, read
from agent.formats.registry import Reading, ReadOptions, largest_file, readable, writable
from agent.game.minefield import PRESETS, Minefield, Puzzle, mine_counts, position_of
from agent.game.position import Position, check_size, edges
from agent.play.analysis.flags import certain_without_flags
from agent.play.generate import NEEDS, new
from agent.web import params
from agent.web.params import File, Json
from agent.web.replays import keep_replay
from agent.web.tab import Tab
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

_COVERED = {"H": UNKNOWN, "m": UNKNOWN, "F": FLAGGED_MINE, "M": FLAGGED_MINE}


def symbols_of(position: Position) -> list[str]:
    symbols = list("".join(position.to_rows()))
    for square in position.doubt:
        symbols[square] = "?"
    return symbols


def draft_of(name: str, board: Puzzle, kind: str | None = None) -> Json:
    """Return a board as a draft. If a position is drafted as a minefield, flags become mines."""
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


def has_draft() -> bool:
    return params.request().mimetype == "application/json"


def sent_board() -> Puzzle:
    """Return the board of the draft that came with this request."""
    try:
        return _board(json.loads(params.request().body))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise BadInput("the request does not hold a board from the editor") from None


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
    """Return the choices that the page's dialogs offer."""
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
    field = tab.work.in_worker("Dealing", _deal, size, *wishes)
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
    """Return the name of an upload. It is only a label, and never used as a path."""
    return params.text("name")[:200] or "the upload"


def _uploaded(tab: Tab) -> tuple[Reading, Json]:
    """Read the uploaded file. Also return the notes on it, and its place in a picture.

    An impossible position comes with its draft and its conflict, so the editor can show why.
    """
    tab.work.report(f"Reading {_name()}")
    options = ReadOptions.of(
        params.optional("mines"), *map(params.text, ("format", "symbols", "cut"))
    )
    reading = read(params.request().body, _name(), options)
    notes, position = list(reading.notes), position_of(reading.boards[0])
    if params.flag("stray") and _is_empty(position):
        raise BadInput(
            f"{_name()} has no mine to find, so it was not opened. Use Open to open it anyway."
        )
    if reading.boards[1:]:
        notes.append(Note(f"{_name()} holds {len(reading.boards)} fields. This is the first."))
    if position.mines is None and not position.cut:
        lack = "The total of mines is not known, so the odds cannot be computed."
        notes.append(Note(lack, (Remedy("mines", "N", "To give the total"),)))
    backdrop = position.backdrop and position.backdrop.to_json()
    about: Json = {"notes": [note.to_json() for note in notes], "backdrop": backdrop}
    try:
        _check(tab, reading.boards[0])
    except Impossible as error:
        about["draft"] = draft_of(_name(), position)
        about["conflict"] = {"text": error.note.text, "squares": error.squares}
    return reading, about


def _open(tab: Tab) -> Json:
    reading, about = _uploaded(tab)
    if "conflict" not in about:
        tab.open(_name(), reading.boards[0])
        keep_replay(tab, reading)
    return about


def _is_empty(position: Position) -> bool:
    """Say whether a board has nothing to find. Almost any stray text reads as such a board."""
    return position.mines == 0 or min(position.status) >= 0


def _check(tab: Tab, board: Puzzle) -> None:
    """Raise Impossible if no layout of mines fits the numbers of a position."""
    if isinstance(board, Position):
        tab.work.in_worker("Checking the numbers", certain_without_flags, board, tab.options.budget)


def _draft(tab: Tab) -> Json:
    """Return a draft of the uploaded file, or of the draft that was sent, or of the tab's board."""
    if params.request().method == "POST" and not has_draft():
        reading, about = _uploaded(tab)
        return {"draft": draft_of(_name(), reading.boards[0]), **about}
    kind = "minefield" if params.text("kind") == "minefield" else "position"
    name, board = (_name(), sent_board()) if has_draft() else (tab.name, tab.board)
    position = position_of(board) if has_draft() else tab.position
    return {"draft": draft_of(name, board if kind == "minefield" else position, kind)}


def _use(tab: Tab) -> Json:
    """Open the editor's draft. If it was not changed, the game goes on as it is."""
    board = sent_board()
    now = tab.board if isinstance(board, Minefield) else tab.position
    if draft_of(_name(), board) == draft_of(tab.name, now):
        return {"notes": [Note("The board is unchanged, so the game goes on.").to_json()]}
    _check(tab, board)
    tab.open(_name(), board)
    return {}


def _save(tab: Tab) -> File:
    """Return the editor's draft as a file if one was sent, or else the tab's board."""
    boards = [sent_board() if has_draft() else tab.board]
    format = params.text("format", "mine")
    data, lost = writing.encode(boards, format)
    notes = [f"That format cannot hold {', or '.join(lost)}."] * bool(lost)
    notes += writing.warnings(boards, format)
    return File(data, "application/octet-stream", tuple(notes))


ACTIONS = {"new": _new, "open": _open, "case": _open_case, "use": _use}
VIEWS: dict[str, Callable[[Tab], Json | File]] = {"save": _save, "draft": _draft}
