"""Makes puzzles: small minefields whose simplest first move needs a given technique or pattern.

Scatter some numbers over a small field, and let the rules play. The position in which they first
need the technique or the pattern is a puzzle, if they go on to solve it. Most tries fail, but each
is quick. A shape would seldom come by chance, so its picture is copied into the field first.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from agent.engine.options import Options
from agent.errors import BadInput
from agent.game.minefield import Minefield, Size, mine_counts
from agent.game.position import Position
from agent.play.analysis import Reason, analyse
from agent.play.session import Session
from agent.proofs import PATTERNS
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import Grid

_PAIR = re.compile("[1-8]-[1-8]")  # the name of a pattern of any two numbers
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
    return list(dict.fromkeys([*techniques(), *PATTERNS]))


def puzzle(name: str, seed: int) -> Minefield:
    """Return the puzzle that this seed deals for one of the `puzzle_names`, or for another pair."""
    if _PAIR.fullmatch(name):
        name = min(name, name[::-1])  # A 2-1 is called a 1-2.
    is_pattern, random = name in PATTERNS or _PAIR.fullmatch(name), Random(seed)
    if name in techniques():
        fields = puzzles(name, random)
    elif is_pattern:
        fields = _positions_with(name, random)
    else:
        raise BadInput(f"there is no puzzle {name!r}. Choose one of {', '.join(puzzle_names())}")
    for field in fields:
        first = _first_moves(field.position)
        if all(name == (r.proof.pattern if is_pattern else TECHNIQUE_OF[r.rule]) for r in first):
            return field.with_comments(f"seed {seed}, puzzle: {name}")
    raise BadInput(f"no puzzle for {name} was found in {_TRIES:,} tries. Try another pattern")


def dealt_for(position: Position) -> str | None:
    """Return the name that `puzzle` wrote in a position's comment, if there is one."""
    found = re.search(r"^seed \d+, puzzle: (.+)", "\n".join(position.comments), re.MULTILINE)
    return found[1] if found else None


def puzzles(
    name: str, random: Random, sizes: Sequence[Size] = _SIZES, tries: int = _TRIES
) -> Iterator[Minefield]:
    """Yield a technique's puzzles that are found in so many tries. Each is solved with no guess.

    Its technique needs the help of only the easiest one, so a student may skip the others.
    """
    names = techniques()
    easier, own = only(names[: names.index(name)]), only([names[0], name])
    for _ in range(tries):
        field = scattered(random.choice(sizes), random)
        stalled = play_to_end(easier, field)
        if stalled.game.safe_left and play_to_end(own, stalled.minefield).outcome == "solved":
            yield stalled.minefield


def _positions_with(name: str, random: Random) -> Iterator[Minefield]:
    """Yield the positions in which the rules use this pattern, from games that they solve."""
    options = Options()
    for failed in range(_TRIES):
        # An open square may give away a simpler move, so more and more of them become flags.
        field = _around_picture(_picture(name, random), random, min(0.1 + failed / 200, 0.9))
        if not field or random.random() < 0.2:
            field = scattered(random.choice(_SIZES), random)
        game = play_to_end(options, field).game
        for step, (firing, *_) in enumerate(game.turns if game.solved else ()):
            if firing and firing.squares and TECHNIQUE_OF[firing.rule] != techniques()[0]:
                position = game.position_after(step)
                safe_left = sum(shown < 0 for shown in position.status) - field.mines
                if safe_left and firing.reasons[0].on(position).pattern == name:
                    yield replace(field, position=position)


def _first_moves(position: Position) -> list[Reason]:
    """Return the first step of the move that `analyse` advises, and all that are as easy."""
    first = [reason for reason in analyse(position).reasons.values() if not reason.builds_on]
    easiest = min((TECHNIQUE_OF[reason.rule] for reason in first), key=techniques().index)
    return [first[0], *(reason for reason in first if TECHNIQUE_OF[reason.rule] == easiest)]


def _picture(name: str, random: Random) -> str:
    """Return a picture of the pattern. For a pair that has none, make up one that may do."""
    if name in PATTERNS:
        return random.choice(PATTERNS[name].pictures)
    return f"xxxx x{name[0]}{name[2]}x xxxx".replace("x", "{}").format(*random.choices("?.", k=10))


def _around_picture(picture: str, random: Random, flags: float) -> Minefield | None:
    """Return a random field that holds the picture, turned in a random way, if its mines fit.

    `flags` is the chance that an open square of the picture becomes a flagged mine.
    """
    lines = picture.split()[:: random.choice((1, -1))]
    for _ in range(random.randrange(4)):
        lines = ["".join(column) for column in zip(*reversed(lines))]
    more_rows, more_cols = random.randint(1, 3), random.randint(1, 3)
    grid = Grid(len(lines) + more_rows, len(lines[0]) + more_cols)
    top, left = random.randint(0, more_rows), random.randint(0, more_cols)
    symbols = {
        grid.id(row, col): symbol
        for row, line in enumerate(lines, start=top)
        for col, symbol in enumerate(line, start=left)
    }
    needs = {square: int(symbol) for square, symbol in symbols.items() if symbol.isdigit()}
    symbols = {other: "." for square in needs for other in grid.neighbours[square]} | symbols
    chances = {"M": 1.0, "?": 0.5, ".": flags}
    for _ in range(100):
        mines = {s for s, symbol in symbols.items() if random.random() < chances.get(symbol, 0)}
        hidden = {square for square in mines if symbols[square] != "."}
        if all(len(hidden.intersection(grid.neighbours[s])) == needs[s] for s in needs):
            break
    else:
        return None
    squares = range(grid.rows * grid.cols)
    mines |= {square for square in squares if square not in symbols and random.random() < 0.2}
    counts = mine_counts(grid.rows, grid.cols, mines)
    status = [
        UNKNOWN if symbols.get(s, "?") in "?SM" else FLAGGED_MINE if s in mines else counts[s]
        for s in squares
    ]
    return Minefield(Position(grid.rows, grid.cols, len(mines), tuple(status)), frozenset(mines))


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
