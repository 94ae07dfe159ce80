"""Boards written in random mixes of symbols, separators, labels and wrapping."""

from random import Random

import pytest

from agent import BadInput, Minefield
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.game.game import Changes, Game
from agent.game.minefield import mine_counts
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

HIDDEN = [*"??#.xX-_HoU■⬜🟦*", "-1"]
FLAGS = [*"FFf!P⚑🚩*x💣"]
MINES = [*"**xXM#@B9💣", "-1"]
ZEROS = [*"000.-_ □⬛"]
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]


def dealt(random):
    """A board, its total if the user must give it, and its cells."""
    rows, cols = random.randint(2, 12), random.randint(2, 12)
    size = rows * cols
    ids = set(random.sample(range(size), max(1, size // random.randint(5, 9))))
    field = Minefield.from_mines(rows, cols, [divmod(square, cols) for square in ids])
    while True:
        hidden, flag, mine, zero = map(random.choice, (HIDDEN, FLAGS, MINES, ZEROS))
        if len({hidden, flag, zero}) == 3:
            break
    if random.random() < 0.4:
        counts = mine_counts(rows, cols, ids) if random.random() < 0.6 else [0] * size
        return field, None, [mine if s in ids else str(counts[s] or zero) for s in range(size)]
    referee = Game(field)
    for square in random.sample(range(size), size // 6):
        if referee.status[square] == UNKNOWN:
            (referee.toggle_flag if square in ids else referee.open_square)(square, Changes())
    if UNKNOWN not in referee.status:  # a finished game is as much a minefield as a position
        return dealt(random)
    symbol = {UNKNOWN: hidden, FLAGGED_MINE: flag, 0: zero}
    cells = [symbol.get(shown, str(shown)) for shown in referee.status]
    return referee.position(), len(ids), cells


def labelled(random, table):
    first = random.choice([0, 1])
    across = [str(first + n) for n in range(len(table[0]))]
    across = random.choice([across, [chr(65 + n) for n in range(len(across))]])
    sides = random.choice(["top", "left", "both", "both"])
    if sides != "top":
        table = [[str(first + n), *row] for n, row in enumerate(table)]
    return table if sides == "left" else [[" "] * (sides == "both") + across, *table]


def lines_of(random, table):
    style = random.choice(["tight", "spaced", "csv", "table", "list", "chat", "keycaps", "boxed"])
    if style in ("spaced", "csv", "table") and random.random() < 0.5:
        table = labelled(random, table)
    if style == "tight":
        return ["".join(row).replace("...", random.choice(["...", "…"])) for row in table]
    if style == "spaced":
        width = max(len(cell) for row in table for cell in row)
        return [" ".join(cell.rjust(width) for cell in row) for row in table]
    if style == "csv":
        mark, quote = random.choice(",;\t"), random.choice(["", "", '"'])
        return [mark.join(f"{quote}{cell.strip()}{quote}" for cell in row) for row in table]
    if style == "table":
        lines = ["| " + " | ".join(row) + " |" for row in table]
        return [lines[0], "|" + "---|" * len(table[0]), *lines[1:]]
    if style == "list":
        return random.choice([str(table), str(table).replace("], ", "],\n ")]).split("\n")
    if style == "boxed":
        return ["".join(f"[{cell}]" for cell in row) for row in table]
    if style == "keycaps":
        return ["".join(c + "\ufe0f\u20e3" * c.isdigit() for c in row) for row in table]
    named = {str(n): f":{name}:" for n, name in enumerate(NAMES)} | {"💣": ":bomb:"}
    return ["".join(f"||{named.get(cell, cell)}||" for cell in row) for row in table]


def written(random, cells, cols):
    lines = lines_of(random, [cells[at : at + cols] for at in range(0, len(cells), cols)])
    if random.random() < 0.2:
        lines = ["```", *lines, "```"]
    if random.random() < 0.4:
        title = random.choice(["My field", "Stuck here, any ideas?", "Puzzle 12", "Expert"])
        lines = [title, *random.choice([[], [""], ["-" * len(title)], ["=" * 5]]), *lines]
    if random.random() < 0.3:
        lines += random.choice([["Thanks!"], ["", "Seed = 124241201860646466"], ["-- ", "Sam"]])
    if random.random() < 0.1:
        lines = [f"> {line}" for line in lines]
    return random.choice(["\n", "\r\n"]).join([*lines, ""])


def outcome(seed):
    random = Random(seed)
    board, total, cells = dealt(random)
    text = written(random, cells, getattr(board, "position", board).cols)
    try:
        reading = read(text.encode(), "f", ReadOptions(total))
    except BadInput as error:
        assert str(error).startswith(("f: ", "f, line "))
        return "refused", text, error
    if reading.boards == [board]:
        return "same", text, reading.notes
    return "noted" if reading.notes else "misread", text, (reading.boards, reading.notes)


@pytest.mark.parametrize("first", range(0, 1500, 500))
def test_a_board_is_read_as_itself_or_the_doubt_is_named(first):
    outcomes = [outcome(seed) for seed in range(first, first + 500)]
    assert [each for each in outcomes if each[0] == "misread"] == []
    assert sum(each[0] == "same" for each in outcomes) > 470
