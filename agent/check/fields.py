"""The fields that rules are checked on. They are the same on every run."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from agent.bundled import testcases
from agent.formats.reading import load
from agent.game.minefield import PRESETS, Minefield, mine_counts, playable
from agent.game.position import Position
from agent.play.generate import new
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

_PUZZLES = 1000
_PUZZLE_ROWS, _PUZZLE_COLS = (1, 2, 3, 3, 4, 4, 5), (2, 3, 4, 4, 5, 5, 6)
_GAMES = {"beginner": 10, "intermediate": 4}


class Field(NamedTuple):
    name: str
    minefield: Minefield


def scored() -> Iterator[Field]:
    """The test cases, and games that need no guess."""
    for path in testcases():
        yield Field(path.name, playable(load(path)))
    yield from _games(no_guess=True)


def unscored() -> Iterator[Field]:
    """Fields that may need a guess. Small ones first, so that a mistake shows on a few squares."""
    for seed in range(_PUZZLES):
        yield Field(f"puzzle {seed}", puzzle(Random(seed)))
    yield from _games(no_guess=False)


def _games(no_guess: bool) -> Iterator[Field]:
    for preset, games in _GAMES.items():
        for seed in range(games):
            name = f"new --preset {preset} --seed {seed}{' --no-guess' * no_guess}"
            yield Field(name, new(*PRESETS[preset], seed=seed, no_guess=no_guess))


def puzzle(random: Random) -> Minefield:
    """A small field with scattered numbers and flags. Many need a guess, which tempts bad rules."""
    rows, cols = random.choice(_PUZZLE_ROWS), random.choice(_PUZZLE_COLS)
    mines = frozenset(random.sample(range(rows * cols), random.randint(1, rows * cols // 2)))
    status, share = mine_counts(rows, cols, mines), random.uniform(0.05, 0.7)
    for square in range(rows * cols):
        if square in mines:
            status[square] = FLAGGED_MINE if random.random() < 0.2 else UNKNOWN
        elif random.random() > share:
            status[square] = UNKNOWN
    return Minefield(Position(rows, cols, len(mines), tuple(status)), mines)
