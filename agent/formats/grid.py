"""Text with no `.mine` header: grids of mines, full boards of numbers, and typed positions."""

from agent.formats.losses import extras
from agent.formats.registry import Format, Input, Reading, Writer
from agent.formats.text import boards as typed
from agent.game.minefield import Minefield, Puzzle, position_of
from rules.kit.facts import BLANK


def read(file: Input) -> Reading:
    return typed.read(file.text, file.options)


def _write(boards: list[Puzzle]) -> bytes:
    lines = []
    for board in boards:
        position = position_of(board)
        rows = [row.replace("H", "?") for row in position.to_rows()]
        if isinstance(board, Minefield):
            text = "".join("*" if s in board.mine_ids else "." for s in range(len(position.status)))
            rows = [text[at : at + position.cols] for at in range(0, len(text), position.cols)]
        if isinstance(board, Minefield) or len(boards) > 1 or BLANK in position.status:
            lines.append(f"{position.rows} {position.cols}")
        lines += rows
    return "\n".join([*lines, "0 0\n" if len(boards) > 1 else ""]).encode()


def _losses(board: Puzzle) -> list[str]:
    if isinstance(board, Minefield) or board.mines is None:
        return extras(board)
    return [*extras(board), f"the total of mines (read it with --mines {board.mines})"]


GRID = Format(
    "grid",
    "Rows that show where the mines are",
    (".txt", ".grid"),
    read=read,
    writer=Writer(_write, _losses, positions=True, several=True),
    rank=100,
)
CONTEST = Format("contest", "Grids that each follow a line ROWS COLS", read=read, rank=90)
POSITION = Format("position", "Rows as a player sees them", read=read, rank=90)
