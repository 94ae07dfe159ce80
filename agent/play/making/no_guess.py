"""Fields that need no guess, by Simon Tatham's method.

Deal, and let the rules play. Where they stall, move mines so that they can go on.
That may spoil an earlier step, so play again from the start until a pass moves nothing.
"""

from random import Random

from agent.engine.loader import builtin_rules
from agent.engine.options import Setup
from agent.errors import BadInput
from agent.game.dealing import Size, deal
from agent.game.minefield import Minefield
from agent.game.position import Square
from agent.game.record import Turn
from agent.game.referee import Changes
from agent.play.collecting import seldom_collecting
from agent.play.making.rearranger import Rearranger
from agent.play.session import Session
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.intersection import Intersection
from rules.kit.technique import rule_name
from rules.kit.words import count
from rules.mine_count import MineCount

NEEDS = tuple(technique for technique in TECHNIQUES if technique != Guess.technique)
_WALLED_IN = rule_name(MineCount.only_mines_left)

# Squares played before giving up: some seconds' worth, and enough passes for a large board.
_LEAST_WORK = 120_000
_PASSES_PER_DEAL = 40
_ENGINE_START = 40  # what a pass costs on top of its squares


def no_guess_field(
    size: Size, random: Random, start: Square, opening: bool, needs: str | None
) -> tuple[Minefield, str | None]:
    """The field, with nothing revealed, and its hardest technique."""
    setup = _rules_up_to(needs, opening)
    cost = size.rows * size.cols + _ENGINE_START
    passes = max(_LEAST_WORK // cost, 2 * _PASSES_PER_DEAL) if opening else 300
    minefield, tries, deals = None, 0, 0
    for _ in range(passes if opening or cost < 100 else 1):
        if minefield is None or tries == _PASSES_PER_DEAL:
            minefield, tries, deals = deal(size, random, start, opening), 0, deals + 1
        referee = Rearranger(minefield, random)
        with seldom_collecting():
            used = _play(setup, referee, may_move=opening)
        tries += 1
        if used is not None and not referee.moved:
            hardest = max((TECHNIQUE_OF[rule] for rule in used), key=NEEDS.index, default=None)
            # Flagging the last, walled-in mines is too slight to make a lesson on counting.
            teaches = any(TECHNIQUE_OF[rule] == needs for rule in used - {_WALLED_IN})
            if needs is None or (hardest == needs and teaches):
                return minefield, hardest
        minefield = referee.as_dealt() if used is not None and referee.moved else None
    raise BadInput(_why_not(size, start, opening, needs, deals))


def _rules_up_to(needs: str | None, opening: bool) -> Setup:
    """With no lesson in mind, squares are revealed by pairs of numbers at most, as people do."""
    hardest = needs or (Intersection.technique if opening else NEEDS[-1])
    techniques = NEEDS[: NEEDS.index(hardest) + 1]
    enabled = {_WALLED_IN, *(rule for name in techniques for rule in TECHNIQUES[name].rule_names)}
    return Setup(builtin_rules()).only(builtin_rules(), enabled)


def _play(setup: Setup, referee: Rearranger, may_move: bool) -> set[str] | None:
    """The rules that made moves on the way to solving it. None if it could not be unstuck."""
    session = Session.using(setup, referee)
    while True:
        while session.step():
            pass
        if referee.solved:
            return {firing.rule for firing in session.firings if firing.squares}
        changes = Changes()
        if not (may_move and referee.unstick(session.engine.board, changes)):
            return None
        session.record.add(Turn(None, changes))


def _why_not(size: Size, start: Square, opening: bool, needs: str | None, deals: int) -> str:
    request = f"{size.rows} x {size.cols} with {count(size.mines, 'mine')}"
    if not opening:
        return (
            f"{request} leaves no room for the start {start} to be a 0, so the next move is a "
            "guess; use fewer mines, or a corner for --start"
        )
    if needs:
        return (
            f"no field of {request} that needs {needs} turned up in {deals:,} deals; "
            "such fields want some room, and mines on about a fifth of the squares"
        )
    return f"no field of {request} could be rid of guesses in {deals:,} deals; use fewer mines"
