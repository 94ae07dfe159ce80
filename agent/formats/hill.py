"""The dialects of `.mine` that David Hill's programs take. `mine` reads them all."""

from collections.abc import Iterator

from agent.errors import BadInput
from agent.formats import native
from agent.formats.registry import Format, Writer
from agent.formats.remarks import WHOLE
from agent.game.minefield import Minefield, Puzzle, position_of
from rules.kit.facts import BLANK


def _letters(board: Puzzle, of_minefield: str, of_position: str) -> str:
    """Each gives the letters for H, m, M, F and ~."""
    position = position_of(board)
    if position.mines is None or position.cut:
        raise BadInput("that program needs a whole board with its total of mines; use mine")
    letters = of_minefield if isinstance(board, Minefield) else of_position
    return native.letters_of(board).translate(str.maketrans("HmMF~", letters))


def _write_js(boards: list[Puzzle]) -> bytes:
    letters = _letters(boards[0], "H?FHH", "HHHFH")
    unclear = isinstance(boards[0], Minefield) and not {"H", "?"} <= set(letters)
    return native.spell(boards[0], letters, *[WHOLE] * unclear).encode(errors="replace")


def _write_java(boards: list[Puzzle]) -> bytes:
    return native.spell(boards[0], _letters(boards[0], "hmMhh", "hhhMh")).encode(errors="replace")


def _losses(board: Puzzle) -> Iterator[str]:
    if isinstance(board, Minefield) and board.wrong_flags():
        yield "the flags on safe squares"
    if BLANK in position_of(board).status:
        yield "which squares are known to be safe"


def _js_warnings(board: Puzzle) -> Iterator[str]:
    if isinstance(board, Minefield) and max(board.position.status) >= 0:
        yield "JSMinesweeper's player takes only the mines, and starts with nothing revealed."


JS = Format(
    "mine-js",
    "The .mine of JSMinesweeper",
    (".mine",),
    read=native.read,
    writer=Writer(_write_js, _losses, _js_warnings, positions=True),
    rank=61,
)
JAVA = Format(
    "mine-java",
    "The .mine of David Hill's Java player and Explorer",
    (".mine",),
    read=native.read,
    writer=Writer(_write_java, _losses, positions=True),
    rank=61,
)
