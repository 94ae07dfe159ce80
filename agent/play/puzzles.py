"""Makes puzzles: small minefields whose simplest first move needs a given technique.

Scatter some numbers over a small field, and let the easier techniques play until they stall.
What is left is a puzzle if the technique can then solve it. Most tries fail, but each is quick.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from agent.engine.options import Options
from agent.errors import BadInput
from agent.game.minefield import Minefield, Size, mine_counts
from agent.game.position import Position
from agent.play.session import Session
from rules import TECHNIQUES
from rules.guess import Guess
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

_SIZES = [
    Size(rows, cols, mines)
    for rows, cols in [(3, 4), (3, 5), (4, 4), (4, 5), (5, 5), (5, 6)]
    for mines in range(rows * cols // 4, rows * cols * 2 // 5 + 1)
]
_TRIES = 5_000  # fields to try for one puzzle, which takes a few seconds


def techniques() -> list[str]:
    """Return the techniques that make certain moves, from the easiest to the hardest."""
    return [name for name in TECHNIQUES if name != Guess.technique]


def puzzle_names() -> list[str]:
    return techniques()


def puzzle(name: str, seed: int) -> Minefield:
    """Return the puzzle that this seed deals for one of the `puzzle_names`."""
    if name not in puzzle_names():
        raise BadInput(f"there is no puzzle {name!r}. Choose one of {', '.join(puzzle_names())}")
    for field in puzzles(name, Random(seed)):
        return field.with_comments(f"seed {seed}, puzzle: {name}")
    raise BadInput(f"no puzzle for {name} was found in {_TRIES:,} tries. Try another seed")


def puzzles(
    name: str, random: Random, sizes: Sequence[Size] = _SIZES, tries: int = _TRIES
) -> Iterator[Minefield]:
    """Yield the puzzles that are found in so many tries. Each is solved with no guess.

    Its technique needs the help of only the easiest one, so a student may skip the others.
    """
    names = techniques()
    easier, own = only(names[: names.index(name)]), only([names[0], name])
    for _ in range(tries):
        field = scattered(random.choice(sizes), random)
        stalled = play_to_end(easier, field)
        if stalled.game.safe_left and play_to_end(own, stalled.minefield).outcome == "solved":
            yield stalled.minefield


def scattered(size: Size, random: Random, shown: tuple[float, float] = (0.3, 0.6)) -> Minefield:
    """Return a field with some flags and numbers. `shown` bounds each number's chance to show."""
    rows, cols, total = size
    mines = frozenset(random.sample(range(rows * cols), total))
    status, share = mine_counts(rows, cols, mines), random.uniform(*shown)
    for square in range(rows * cols):
        if square in mines:
            status[square] = FLAGGED_MINE if random.random() < 0.2 else UNKNOWN
        elif random.random() > share:
            status[square] = UNKNOWN
    return Minefield(Position(rows, cols, total, tuple(status)), mines)


def only(names: Iterable[str]) -> Options:
    """Return options that switch on only the built-in rules of these techniques."""
    return Options().only({rule for name in names for rule in TECHNIQUES[name].rule_names})


def play_to_end(options: Options, minefield: Minefield) -> Session:
    session = Session.using(options, minefield)
    while session.step():
        pass
    return session
