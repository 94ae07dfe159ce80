"""Says why the rules stopped before the end of the game, and what the user can do."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from agent.errors import Remedy
from agent.play.trust import Doubt
from rules.combinations import Combinations
from rules.kit.board import Board
from rules.kit.layouts import Contradiction, certain_squares, over_budget
from rules.kit.words import count

if TYPE_CHECKING:
    from agent.play.session import Session

_GUESS = Remedy("guess", None, "To let the agent guess")


class Stop(NamedTuple):
    """Why the rules stopped in a game that is not over.

    At a "doubt" the next move depends on flags that are not proven, and the player may go on
    anyway. At a "conflict" no layout of mines fits the flags. `cause` suits every way in, and
    `str()` adds the remedies as flags of the command line.
    """

    kind: Literal["breakpoint", "doubt", "conflict", "stalled", "halted"]
    cause: str
    remedies: tuple[Remedy, ...] = ()
    doubt: Doubt | None = None

    @property
    def halted(self) -> bool:
        return self.kind == "halted"

    def __str__(self) -> str:
        return " ".join([self.cause, *map(_sentence, self.remedies)])


def _sentence(remedy: Remedy) -> str:
    """Word a remedy. The value "off" means that the user should leave the flag out."""
    if remedy.value == "off":
        return f"{remedy.purpose}, leave out --{remedy.option.replace('_', '-')}."
    return str(remedy)


def stall_cause(session: "Session") -> Stop:
    """Return the reason why no rule fires in this game."""
    engine = session.engine
    board = engine.board
    left = f"{count(board.unknowns_left, 'unknown')} and {count(board.mines_left, 'mine')} left"
    if engine.halted:
        last = next((t.firing for t in reversed(session.turns) if t.firing and not t.aside), None)
        who = f"Rule {last.rule}" if last else "The rule file"
        return Stop("halted", f"{who} called halt, with {left}.")
    stop = _stall(session, board, left)
    if session.start and not any(turn.changes for turn in session.turns):
        more = Remedy("start", "R,C", "For each square that you want opened at the start")
        return stop._replace(remedies=(*stop.remedies, more))
    return stop


def _stall(session: "Session", board: Board, left: str) -> Stop:
    try:
        found = certain_squares(board)
    except Contradiction as error:
        lift = Remedy("ignore_flags", None, "To lift all flags")
        return Stop("conflict", f"A flag must be wrong, because {error}.", (lift,))
    for square, mine in found.by_square().items():
        missed = f"{board.grid.pair(square)} is certainly {'a mine' if mine else 'safe'}"
        options = session.options
        if options.disabled & options.rules.descriptions.keys() & {*Combinations.rule_names}:
            remedy = Remedy("no_combinations", "off", "To try all combinations")
        else:
            remedy = Remedy("rules", "off", "To use the built-in rules")
        return Stop("stalled", f"No rule applies, with {left}, though {missed}.", (remedy,))
    if not found.complete:
        higher = Remedy("budget", "N", "To count for longer")
        return Stop("stalled", over_budget(board), (higher, _GUESS))
    return Stop("stalled", f"No square is certain, with {left}.", (_GUESS,))
