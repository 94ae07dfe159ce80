"""Fields for tests."""

from pathlib import Path
from random import Random

from agent import Minefield, Position, load
from agent.formats.reading import parse
from tests.support.brute import around

ROOT = Path(__file__).parents[2]
STUDENTS = ROOT / "tests" / "support" / "files"  # rule files as students write them
CLP = ROOT / "rules" / "minesweeper.clp"


def case_path(prefix):
    (path,) = (ROOT / "testcases").glob(f"{prefix}*")
    return path


def case(prefix):
    return load(case_path(prefix))


def field(text):
    """From `.mine` text with spaces for line ends."""
    return parse(text.replace(" ", "\n").encode(), "test")[0]


def small_field(seed, most_hidden=13):
    """Scattered numbers and flags, with few enough unknowns for brute force."""
    random = Random(seed)
    rows, cols = random.choice([(1, 9), (2, 5), (2, 7), (3, 4), (3, 5), (4, 4), (3, 7), (4, 6)])
    squares = range(rows * cols)
    mines = frozenset(random.sample(squares, random.randint(1, len(squares) // 3 + 1)))
    status = [-4] * len(squares)
    hidden = random.randint(5, most_hidden)
    for square in random.sample(squares, len(squares)):
        if status.count(-4) > hidden or max(status) < 0:
            if square not in mines:
                status[square] = len(mines & set(around(rows, cols, square)))
            elif random.random() < 0.3:
                status[square] = -2
    return Minefield(Position(rows, cols, len(mines), tuple(status)), mines)
