"""The comments of a `.mine` file that hold what its rows cannot."""

import re
from dataclasses import replace

from agent.formats.lines import TextFile, TextLine
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import EDGES, Position, Square, edges, square_id

WHOLE = "every F and ? is a mine"  # for the dialect in which the rows alone may not show it

_SQUARE = re.compile(r"(start|lost at) (\d{1,6}),(\d{1,6})")
_CUT = re.compile(r"cut ((?:,?(?:top|right|bottom|left))+)")
_DOUBT = re.compile(r"doubt(?: \d{1,6},\d{1,6})+")


def cut_in(remarks: list[TextLine]) -> frozenset[str]:
    found = [_CUT.fullmatch(line.comment) for line in remarks]
    return edges(re.findall("top|right|bottom|left", " ".join(each[1] for each in found if each)))


def with_remarks(file: TextFile, board: Puzzle, remarks: list[TextLine]) -> Puzzle:
    """The cut edges are on the board already, since its total depends on them."""
    if not remarks:
        return board
    position = position_of(board)
    named: dict[str, Square] = {}
    comments = []
    for line in remarks:
        text = line.comment
        if isinstance(board, Minefield) and (found := _SQUARE.fullmatch(text)):
            named[found[1]] = int(found[2]), int(found[3])
            with file.blaming(line):
                square_id(named[found[1]], position.grid)
        elif isinstance(board, Position) and _DOUBT.fullmatch(text):
            pairs = [(int(row), int(col)) for row, col in re.findall(r"(\d+),(\d+)", text)]
            with file.blaming(line):
                doubt = {square_id(square, position.grid) for square in pairs}
                position = replace(position, doubt=position.doubt | doubt)
        elif text != WHOLE and not (position.cut and _CUT.fullmatch(text)):
            comments.append(text)
    position = replace(position, comments=tuple(comments))
    if isinstance(board, Position):
        return position
    return Minefield(position, board.mine_ids, named.get("start"), named.get("lost at"))


def remarks_of(board: Puzzle) -> list[str]:
    position = position_of(board)
    comments = [line for text in position.comments for line in text.splitlines() or [""]]
    if isinstance(board, Minefield):
        named = {"start": board.start, "lost at": board.lost_at}
        comments += [f"{name} {at[0]},{at[1]}" for name, at in named.items() if at]
    if position.cut:
        comments.append("cut " + ",".join(edge for edge in EDGES if edge in position.cut))
    if position.doubt:
        pairs = map(position.grid.pair, sorted(position.doubt))
        comments.append("doubt " + " ".join(f"{row},{col}" for row, col in pairs))
    return comments
