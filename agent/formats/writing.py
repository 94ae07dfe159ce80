"""Writes boards in any format, and says what the format cannot hold."""

import os
from pathlib import PurePath

from agent.errors import BadInput
from agent.files import write_bytes
from agent.formats.registry import Writer, writable
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import EDGES
from rules.kit.facts import FLAGGED_MINE

START = "the start square"
REVEALED = "which squares are revealed"


def save(
    board: Puzzle, path: str | os.PathLike[str], *, format: str | None = None, force: bool = False
) -> list[str]:
    """Write the whole file or none of it, and return what its format could not hold."""
    data, lost = encode([board], format or format_of(path) or "mine")
    write_bytes(path, data, force)
    return lost


def format_of(path: str | os.PathLike[str]) -> str | None:
    suffix = PurePath(path).suffix.lower()
    return next((name for name, each in writable().items() if suffix in each.extensions), None)


def encode(boards: list[Puzzle], format: str) -> tuple[bytes, list[str]]:
    writer = _writer(format)
    if not writer.positions and not all(isinstance(board, Minefield) for board in boards):
        cause = f"the {format} format needs the mines, and a position does not show them"
        raise BadInput(f"{cause}. Use the mine or grid format")
    if len(boards) > 1 and not writer.several:
        raise BadInput(f"the {format} format holds only one board, not {len(boards)}")
    data = writer.write(boards)
    return data, list(dict.fromkeys(loss for board in boards for loss in writer.losses(board)))


def warnings(boards: list[Puzzle], format: str) -> list[str]:
    """Return sentences about problems that this format's program may have with these boards."""
    return list(dict.fromkeys(each for board in boards for each in _writer(format).warnings(board)))


def _writer(format: str) -> Writer:
    if format not in writable() or not (writer := writable()[format].writer):
        raise BadInput(f"the format must be one of {', '.join(writable())}, not {format!r}")
    return writer


def extras(board: Puzzle, *kept: str) -> list[str]:
    """Name what a board has besides its mines and numbers, except for the parts in `kept`."""
    position = position_of(board)
    has = {"the comments": bool(position.comments)}
    if isinstance(board, Minefield):
        has["the flags"] = FLAGGED_MINE in position.status
        has[START] = board.start is not None
        has[REVEALED] = max(position.status) >= 0
        has["the move that lost the game"] = board.lost_at is not None
    else:
        cut = ",".join(edge for edge in EDGES if edge in position.cut)
        has[f"the cut edges (read it with --cut {cut})"] = bool(cut)
        has["which squares are in doubt"] = bool(position.doubt)
    return [what for what, present in has.items() if present and what not in kept]
