"""Makes new minefields: plain deals, and fields that need no guess."""

import secrets
from random import Random

from agent.engine.loader import builtin_rules
from agent.engine.options import Setup
from agent.errors import BadInput
from agent.game.dealing import Size, deal, free_squares
from agent.game.minefield import Minefield
from agent.game.position import Square
from agent.game.referee import Referee, starts_of
from agent.play.making.no_guess import NEEDS, no_guess_field
from agent.play.solving import play_out
from rules.guess import Guess

MOST_RATED = 10_000  # squares of a plain deal that is played through, only for its comment


def new(
    rows: int,
    cols: int,
    mines: int,
    *,
    seed: int | None = None,
    start: Square | None = None,
    no_guess: bool = False,
    needs: str | None = None,
) -> Minefield:
    """A minefield with its start square open: the centre by default, and a 0 if there is room."""
    if needs not in (None, *NEEDS):
        raise BadInput(f"the technique is one of {', '.join(NEEDS)}, not {needs!r}")
    start, *others = starts_of(start) or [(rows // 2, cols // 2)]
    if others:
        raise BadInput("a new field is dealt around one start square, not several")
    size = Size(rows, cols, mines)
    seed = random_seed() if seed is None else seed
    opening = mines <= len(free_squares(size, start, opening=True))
    if no_guess or needs:
        minefield, hardest = no_guess_field(size, Random(seed), start, opening, needs)
    else:
        minefield = deal(size, Random(seed), start, opening)
        hardest = _hardest(minefield) if rows * cols <= MOST_RATED else ""
    comment = f"seed {seed}, opened at {start}"
    if hardest != "":
        comment += f", hardest technique: {hardest or 'none'}"
    return Referee(minefield).minefield().with_comments(comment)


def _hardest(minefield: Minefield) -> str | None:
    result, _ = play_out(Setup(builtin_rules()), minefield)
    return result.hardest if result.outcome == "solved" else Guess.technique


def random_seed() -> int:
    return secrets.randbelow(10**9)
