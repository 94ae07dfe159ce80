"""A six-option Minesweeper menu on square boards of size 2 to 10.

A *mine board* holds "x" for a mine, and elsewhere the number of mines around. A *user
board* holds " " until a square is played, and then what the mine board has there.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from math import comb

from agent.classroom import boards
from agent.errors import BadInput
from agent.formats.reading import load
from agent.game.minefield import mine_counts, playable

Rows = list[list[int | str]]

MINE = "x"
BLANK = " "
LOST, PLAYING, WON = -1, 0, 1
SIZES = range(2, 11)
HOPELESS = 100_000  # The user is warned before a search of more candidates than this.

MENU = """\
What would you like to do?
1- Read board
2- New board
3- Mine count
4- Play
5- Brute force
6- Quit"""


def check(userBoard: Rows, mineBoard: Rows) -> int:
    """Return -1 if a mine is revealed, 1 if all the safe squares are, and otherwise 0."""
    pairs = [pair for rows in zip(userBoard, mineBoard) for pair in zip(*rows)]
    if any(seen == MINE for seen, _ in pairs):
        return LOST
    done = all(truth == MINE or not _is_blank(seen) for seen, truth in pairs)
    return WON if done and pairs else PLAYING


def play(userBoard: Rows, mineBoard: Rows, row: int, col: int) -> int:
    """Reveal a square, and the neighbours of every 0. Return the result of `check`."""
    if not boards.is_valid_position(mineBoard, row, col):
        raise BadInput(f"({row}, {col}) is off the board")
    if not any(userBoard):
        userBoard[:] = _blank(len(mineBoard))
    _uncover(userBoard, mineBoard, row, col)
    return check(userBoard, mineBoard)


def _uncover(user: Rows, mines: Rows, row: int, col: int) -> None:
    if not _is_blank(user[row][col]):
        return
    truth = mines[row][col]
    user[row][col] = boards.count_neighbours(mines, row, col, MINE) if _is_blank(truth) else truth
    if str(user[row][col]) == "0":
        for r, c in boards.get_neighbour_positions(mines, row, col):
            _uncover(user, mines, r, c)


def bruteForce(mineBoard: Rows) -> Rows:
    """Print each possible placing of the mines until the right one is found, and return it."""
    size = len(mineBoard)
    cells = [cell for row in mineBoard for cell in row]
    answer = tuple(square for square, cell in enumerate(cells) if cell == MINE)
    if (candidates := comb(len(cells), len(answer))) > HOPELESS:
        print(
            f"There are {candidates:,} candidates to try. Ctrl-C returns to the menu.", flush=True
        )
        if sys.stdin.isatty():  # Wait, or the warning would scroll away unread.
            input("Press Enter to start. ")
    for candidate in combinations(range(len(cells)), len(answer)):
        board = _blank(size)
        for square in candidate:
            board[square // size][square % size] = MINE
        print("==>")
        _print(board)
        if candidate == answer:
            break
        print("> Incorrect")
    print("> correct")
    return board


def main() -> None:
    """Run the menu until the user quits or the input ends."""
    board = None
    try:
        while True:
            print(MENU)
            choice = _ask("?", range(1, 7))
            if choice == 6:
                return
            try:
                board = _run_option(choice, board)
            except KeyboardInterrupt:
                print()
    except EOFError:
        print()


def _run_option(choice: int, board: Rows | None) -> Rows | None:
    if choice in (1, 2):
        if fresh := _read_board() if choice == 1 else _new_board():
            _print(_blank(len(fresh)))
        return fresh or board
    if board is None:
        print("There is no board yet: choose 1 or 2 first.")
    elif choice == 3:
        _print(board)
    elif choice == 4:
        _play_game(board)
    else:
        bruteForce(board)
    return board


def _read_board() -> Rows | None:
    """Ask for a file until one can be used. An empty answer returns to the menu."""
    while name := input("file name: ").strip().strip("\"'"):
        try:
            minefield = playable(load(name if name != "-" else "./-"))
        except BadInput as error:
            print(error)
            continue
        size, cols = minefield.position.rows, minefield.position.cols
        if size == cols and size in SIZES:
            counts = mine_counts(size, size, minefield.mine_ids)
            flat = [-1 if square in minefield.mine_ids else n for square, n in enumerate(counts)]
            return _marked([flat[start : start + size] for start in range(0, size * size, size)])
        print(f"{name}: the board is {size} x {cols}, but it must be square, of size 2 to 10")
    return None


def _new_board() -> Rows:
    size = _ask("board size from 2 to 10: ", SIZES)
    mines = _ask("number of mines less than size^2: ", range(size * size))
    return _marked(boards.generate_helper_board(size, size, mines))


def _play_game(board: Rows) -> None:
    user, state, places = _blank(len(board)), PLAYING, range(len(board))
    while state == PLAYING:
        state = play(user, board, _ask("row: ", places), _ask("col: ", places))
        _print(user)
    print("you win" if state == WON else "you lose")
    _print(board)


def _ask(prompt: str, allowed: range) -> int:
    while True:
        answer = input(prompt)
        with suppress(ValueError):
            if int(answer) in allowed:
                return int(answer)
        print(f"Please enter a whole number from {allowed[0]} to {allowed[-1]}.")


def _marked(helper_board: list[list[int]]) -> Rows:
    return [[MINE if cell == boards.MINE else cell for cell in row] for row in helper_board]


def _blank(size: int) -> Rows:
    return [[BLANK] * size for _ in range(size)]


def _is_blank(cell: object) -> bool:
    return cell in (BLANK, "", None)


def _print(board: Sequence[Sequence[object]]) -> None:
    for number, row in enumerate([*board, range(len(board))]):
        print(number if number < len(board) else "", *row, "", sep="|")
