"""The ladder: one set of small puzzles, called a rung, for each technique except guessing.

The easier techniques can make no move on a puzzle. Its own technique solves it with the help of
only the easiest one, so a student who has skipped a technique can still solve the next rung.

Finding the puzzles takes minutes, so they are stored in `ladder.json`. If the list of techniques
has changed, the missing rungs are searched for on each run. To store them again, run
`python -m agent.check.ladder`.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random

from agent.engine.options import Options
from agent.game.minefield import Minefield, mine_counts
from agent.game.position import Position
from agent.play.session import Session
from rules import TECHNIQUES
from rules.guess import Guess
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

RUNG = 40  # puzzles
_STORE = Path(__file__).with_name("ladder.json")
_TRIES_NOW, _TRIES_TO_STORE = 4_000, 40_000
_PUZZLE_ROWS, _PUZZLE_COLS = (1, 2, 3, 3, 4, 4, 5), (2, 3, 4, 4, 5, 5, 6)


def puzzle(random: Random) -> Minefield:
    """Return a small field with scattered numbers and flags. Many of these need a guess."""
    rows, cols = random.choice(_PUZZLE_ROWS), random.choice(_PUZZLE_COLS)
    mines = frozenset(random.sample(range(rows * cols), random.randint(1, rows * cols // 2)))
    status, share = mine_counts(rows, cols, mines), random.uniform(0.05, 0.7)
    for square in range(rows * cols):
        if square in mines:
            status[square] = FLAGGED_MINE if random.random() < 0.2 else UNKNOWN
        elif random.random() > share:
            status[square] = UNKNOWN
    return Minefield(Position(rows, cols, len(mines), tuple(status)), mines)


def techniques() -> list[str]:
    return [name for name in TECHNIQUES if name != Guess.technique]


def ladder() -> dict[str, list[Minefield]]:
    """Return the puzzles of each technique, with the easiest technique first."""
    stored = json.loads(_STORE.read_text(encoding="utf-8"))
    return {
        name: list(map(_read, stored.get(_key(name), ()))) or search(name, _TRIES_NOW)
        for name in techniques()
    }


def search(technique: str, tries: int) -> list[Minefield]:
    """Find puzzles for each rule of a technique, preferring those that few other ones solve."""
    names = techniques()
    easier, own, *others = (
        only(names[: names.index(technique)]),
        only([names[0], technique]),
        *(only([names[0], name]) for name in names if name != technique),
    )
    ranks: dict[Minefield, tuple[int, int]] = {}
    taken = Counter[tuple[int, str]]()
    for seed in range(tries):
        stalled = play_to_end(easier, puzzle(Random(seed)))
        if stalled.outcome or (field := stalled.minefield) in ranks:
            continue
        if field.position.rows > 1 and (game := play_to_end(own, field)).outcome == "solved":
            rivals = sum(play_to_end(other, field).outcome == "solved" for other in others)
            kind = rivals, next(firing.rule for firing in game.firings if firing.squares)
            taken[kind] += 1
            ranks[field] = rivals, taken[kind]
    return sorted(ranks, key=ranks.__getitem__)[:RUNG]


def only(names: Iterable[str]) -> Options:
    """Return options that switch on only the built-in rules of these techniques."""
    return Options().only({r for name in names for r in TECHNIQUES[name].rule_names})


def play_to_end(options: Options, minefield: Minefield) -> Session:
    session = Session.using(options, minefield)
    while session.step():
        pass
    return session


def _key(technique: str) -> str:
    names = techniques()
    return " < ".join(names[: names.index(technique) + 1])


def _read(line: str) -> Minefield:
    rows, _, mines = line.partition(" mines ")
    ids = frozenset(map(int, mines.split()))
    return Minefield(Position.from_rows(rows.split(), len(ids)), ids)


def _line(field: Minefield) -> str:
    return " ".join([*field.position.to_rows(), "mines", *map(str, sorted(field.mine_ids))])


if __name__ == "__main__":
    rungs = {_key(name): list(map(_line, search(name, _TRIES_TO_STORE))) for name in techniques()}
    _STORE.write_text(json.dumps(rungs, indent=1) + "\n", encoding="utf-8")
