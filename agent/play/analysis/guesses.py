"""Judges a guess against the best one, by the method with which the agent chooses its own."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from agent.game.position import Position
from agent.play.analysis.candidate import BEST, FINE, MOST_CANDIDATES, WORSE, Candidate
from agent.play.analysis.figures import Table, side_by_side
from agent.play.analysis.flags import certain_without_flags
from rules.guess import describe, why_guess
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE
from rules.kit.geometry import Grid
from rules.kit.layouts import count_layouts
from rules.kit.words import chance_of_mine, percent
from rules.odds.counting import DEFAULT_BUDGET
from rules.odds.fifty_fifty import fifty_fifties
from rules.odds.guesser import (
    IN_PLAY,
    NEAR_SAFEST,
    Choice,
    Estimator,
    Guesser,
    Idea,
    Policy,
    guesser_for,
)
from rules.odds.view import SquareOdds

NEAR_BEST = 0.95  # A guess is fine if it has at least this share of the best score.
_LIMIT = f"{NEAR_BEST:.0%} or more is fine"
_NEVER_A_MISTAKE = "A 50/50 that no number can settle is never a mistake."
_DIGITS = 10  # Scores that agree this far are equal.


class Comparison(NamedTuple):
    """The verdict on one square, with its `own` figures and those of its `rival`.

    The rival is the best move, unless just one of the two is in a pocket or a 50/50.
    """

    verdict: str
    own: Choice
    rival: Choice
    reason: str  # why the verdict is what it is, for a reader who sees the figures of both
    grid: Grid

    @property
    def fifty_fifty(self) -> tuple[int, ...]:
        """The squares of the 50/50 that the square is in, if no number can settle it."""
        return self.own.among if self.own.safety == 0.5 else ()

    @property
    def why(self) -> str:
        return " ".join([*(describe(choice, self.grid) for choice in self._both), self.reason])

    @property
    def table(self) -> Table:
        return side_by_side(self._both, self.grid)

    @property
    def _both(self) -> Sequence[Choice]:
        return [self.own] if self.own.square == self.rival.square else [self.own, self.rival]

    def to_json(self) -> dict[str, object]:
        return {**_candidate(self.own, self.why, self.grid).to_json(), "verdict": self.verdict}


class Judge:
    """Judges the squares of one position, which must be whole and have a total. Flags are mines.

    It has the budget of the agent in play, or with `deep` that of `analyse`. `certain` saves
    finding the certain squares again: True is a mine, and the first safe square is the best move.
    """

    def __init__(
        self,
        position: Position,
        budget: int = DEFAULT_BUDGET,
        *,
        deep: bool = False,
        certain: Mapping[int, bool] | None = None,
    ) -> None:
        self._certain = certain_without_flags(position, budget, ()) if certain is None else certain
        self._board = Board.of(position, budget)
        self._board.update({s: FLAGGED_MINE for s, mine in self._certain.items() if mine})
        self._safe = next((s for s, mine in self._certain.items() if not mine), None)
        self._deep = deep

    @cached_property
    def _quick(self) -> Guesser | Estimator:
        return guesser_for(self._board, count_layouts(self._board), IN_PLAY)

    @cached_property
    def _thorough(self) -> Guesser | Estimator:
        deep = Policy.deep(self._board.counter.budget)
        return guesser_for(self._board, count_layouts(self._board), deep)

    @property
    def _guesser(self) -> Guesser | Estimator:
        return self._thorough if self._deep else self._quick

    @property
    def best(self) -> Choice:
        return self._guesser.best if self._safe is None else self._known(self._safe)

    def why_best(self) -> str:
        return why_guess(self._guesser.best, self._board)

    @cached_property
    def ranked(self) -> list[Choice]:
        """The guesses, the best first. No square may be certainly safe."""
        return self._guesser.ranked(MOST_CANDIDATES)

    def candidates(self) -> list[Candidate]:
        grid, (best, *others) = self._board.grid, self.ranked
        found = [_candidate(best, self.why_best(), grid)]
        for each in others:
            why = describe(each, grid)
            if each.idea is Idea.SAFEST:
                why += f" {_against_safest(each, self._guesser.safest, grid)}"
            found.append(_candidate(each, why, grid))
        return found

    def table(self, most: int) -> Table:
        """Return the figures of the best few guesses."""
        return side_by_side(self.ranked[:most], self._board.grid)

    def dead(self) -> list[int]:
        return SquareOdds(self._board, count_layouts(self._board)).dead_squares()

    def fifty_fifties(self) -> list[tuple[int, ...]]:
        """Return the 50/50s that no number can settle. The odds must be exact."""
        return fifty_fifties(SquareOdds(self._board, count_layouts(self._board)))

    def compare(self, square: int) -> Comparison:
        """Judge a hidden square. A square of a 50/50 that no number can settle is never worse.

        A forced guess is called worse only with the budget of `analyse`, so taking the advice of
        `analyse` is never a mistake.
        """
        if square in self._certain:
            own = self._known(square)
            if own.safety:
                return Comparison(BEST, own, own, "No move is better.", self._board.grid)
            rival = self.best if self._board.unknowns_left > self._board.mines_left else own
            return Comparison(WORSE, own, rival, "A mine loses the game.", self._board.grid)
        if self._safe is not None:
            return self._needless(self._guesser.rate(square))
        found = self._forced(self._guesser, square)
        if found.verdict != WORSE:
            return found
        if not self._deep:
            return self._forced(self._thorough, square)
        if square == self._quick.best.square:
            note = "The agent and Hint search less and choose it, so a review does not fault it."
            return found._replace(reason=f"{found.reason} {note}")
        return found

    def _known(self, square: int) -> Choice:
        safety = float(not self._certain[square])
        return Choice(square, safety, Idea.CERTAIN, safety)

    def _needless(self, own: Choice) -> Comparison:
        """Judge a guess that is made while a square is safe. It is fine if it costs nothing."""
        whole_best = own.idea is Idea.SEARCH and own.wins == self._guesser.best.wins
        if own.among:
            verdict, reason = FINE, _NEVER_A_MISTAKE
        elif whole_best or (own.idea is Idea.POCKET and own.score == 1):
            verdict, reason = FINE, "Waiting would win no more often, so it costs nothing extra."
        else:
            verdict, reason = WORSE, "A safe square has no risk, and its number may save the guess."
        return Comparison(verdict, own, self.best, reason, self._board.grid)

    def _forced(self, guesser: Guesser | Estimator, square: int) -> Comparison:
        grid, best, own = self._board.grid, guesser.best, guesser.rate(square)
        rival = guesser.rival(own)
        if own.idea is best.idea and round(own.score - best.score, _DIGITS) >= 0:
            same = "is" if square == best.square else "is as good as"
            reason = f"{grid.pair(square)} {same} the best guess."
            reason += f" {_NEVER_A_MISTAKE}" * bool(own.among)
            return Comparison(BEST, own, best, reason, grid)
        fine, reason = _measured(own, rival, guesser.safest, grid)
        where = {Idea.POCKET: "a closed pocket", Idea.FIFTY_FIFTY: "a 50/50"}.get(best.idea)
        if where and rival.square != best.square:
            reason += f" The best move is {grid.pair(best.square)}, in {where}, but that can wait."
        return Comparison(FINE if fine else WORSE, own, rival, reason, grid)


def _measured(own: Choice, rival: Choice, safest: float, grid: Grid) -> tuple[bool, str]:
    """Return whether a guess is near enough to its rival, and why."""
    place = grid.pair(own.square)
    if own.among:
        return True, _NEVER_A_MISTAKE
    if own.idea is Idea.DEAD:
        if rival.idea is Idea.DEAD:
            return True, "No square would teach more, so the order does not matter."
        if own.safety >= NEAR_BEST:
            return True, f"{place} teaches nothing new, but its risk is small."
        return False, f"{place} teaches nothing new, so its risk is wasted."
    if own.idea is not rival.idea:
        return own.safety >= NEAR_BEST * safest, _against_safest(own, safest, grid)
    share = round(own.score / rival.score, _DIGITS)
    if share >= 1:
        return True, "No guess in that part of the board is better."
    return share >= NEAR_BEST, (
        f"{grid.pair(rival.square)} is better{_advantage(own, rival)}. "
        f"{place} gets {percent(share)} of its {'wins' if own.layouts else 'score'}, and {_LIMIT}."
    )


def _against_safest(own: Choice, safest: float, grid: Grid) -> str:
    """Compare a guess that has no look ahead with the safest."""
    share = own.safety / safest
    limit = f"under {NEAR_SAFEST:.0%} is too risky" if share < NEAR_SAFEST else _LIMIT
    return (
        f"The safest useful square has {chance_of_mine(1 - safest)}. {grid.pair(own.square)} gets "
        f"{percent(share)} of its chance to survive, and {limit}."
    )


def _advantage(own: Choice, rival: Choice) -> str:
    """Name the term that does most to put the rival ahead."""
    if own.idea is Idea.LOOKAHEAD:
        safer, two_moves = rival.safety / own.safety, rival.survival / own.survival
        terms = {
            "it is safer": safer,
            "the next move is likely to be safer after it": two_moves / safer,
            "it is more likely to make a square certain": rival.bonus / own.bonus,
            "it does more to settle a likely 50/50": rival.worth / own.worth,
        }
        return f", mainly because {max(terms, key=terms.__getitem__)}"
    if rival.safety > own.safety:
        return " and safer"
    return ", because its number helps more with the later moves"


def _candidate(choice: Choice, why: str, grid: Grid) -> Candidate:
    wins = choice.wins if choice.idea is Idea.SEARCH else None
    found = Candidate(*grid.pair(choice.square), choice.safety, why, wins)
    return found.scored(choice.idea.value, round(float(choice.score), _DIGITS))
