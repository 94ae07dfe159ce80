"""The ladder: one set of small puzzles, called a rung, for each technique except guessing.

The puzzles come from `agent.play.puzzles`. Choosing them takes most of a minute, so they are stored
in `ladder.json`. If the list of techniques has changed, the missing rungs are searched for on each
run. To store them again, run `python -m agent.check.ladder`.
"""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

from agent.game.minefield import Minefield, Size
from agent.game.position import Position
from agent.play.puzzles import only, play_to_end, puzzles, scattered, techniques

RUNG = 40  # puzzles
_CHOICE = 5 * RUNG  # the puzzles from which a rung is chosen
_STORE = Path(__file__).with_name("ladder.json")
_TRIES_NOW, _TRIES_TO_STORE = 4_000, 20_000
_PUZZLE_ROWS, _PUZZLE_COLS = (1, 2, 3, 3, 4, 4, 5), (2, 3, 4, 4, 5, 5, 6)


def puzzle(random: Random) -> Minefield:
    """Return a small field with scattered numbers and flags. Many of these need a guess."""
    rows, cols = random.choice(_PUZZLE_ROWS), random.choice(_PUZZLE_COLS)
    size = Size(rows, cols, random.randint(1, rows * cols // 2))
    return scattered(size, random, shown=(0.05, 0.7))


def ladder() -> dict[str, list[Minefield]]:
    """Return the puzzles of each technique, with the easiest technique first."""
    stored = json.loads(_STORE.read_text(encoding="utf-8"))
    return {
        name: list(map(from_line, stored.get(_key(name), ()))) or search(name, _TRIES_NOW)
        for name in techniques()
    }


def search(technique: str, tries: int) -> list[Minefield]:
    """Choose puzzles for each rule of a technique, preferring those that few other ones solve."""
    names = techniques()
    own = only([names[0], technique])
    others = [only([names[0], name]) for name in names if name != technique]
    ranks: dict[Minefield, tuple[int, int]] = {}
    taken = Counter[tuple[int, str]]()
    for field in dict.fromkeys(islice(puzzles(technique, Random(0), tries=tries), _CHOICE)):
        rivals = sum(play_to_end(other, field).outcome == "solved" for other in others)
        kind = rivals, next(each.rule for each in play_to_end(own, field).firings if each.squares)
        taken[kind] += 1
        ranks[field] = rivals, taken[kind]
    return sorted(ranks, key=ranks.__getitem__)[:RUNG]


def _key(technique: str) -> str:
    names = techniques()
    return " < ".join(names[: names.index(technique) + 1])


def from_line(line: str) -> Minefield:
    rows, _, mines = line.partition(" mines ")
    ids = frozenset(map(int, mines.split()))
    return Minefield(Position.from_rows(rows.split(), len(ids)), ids)


def to_line(field: Minefield) -> str:
    return " ".join([*field.position.to_rows(), "mines", *map(str, sorted(field.mine_ids))])


if __name__ == "__main__":
    rungs = {_key(name): list(map(to_line, search(name, _TRIES_TO_STORE))) for name in techniques()}
    _STORE.write_text(json.dumps(rungs, indent=1) + "\n", encoding="utf-8")
