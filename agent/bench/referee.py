"""Judges the moves of a finished game by the numbers that were on show, whoever made them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent.errors import BadInput
from agent.game.game import Changes, Game, Loss, Turn
from agent.game.minefield import Minefield
from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN


class PlayedSquare(NamedTuple):
    square: int
    flag: bool = False

    def __str__(self) -> str:
        return f"{'f' * self.flag}{self.square}"


class Judgement(NamedTuple):
    """A loss is `avoidable` if some square was certainly safe when the losing move was made.

    `moves` are enough to show the game again: every reveal, and the flags that were guesses.
    """

    guesses: int
    avoidable: bool
    moves: list[PlayedSquare]


def judge(minefield: Minefield, moves: Iterable[PlayedSquare], budget: int) -> Judgement:
    """Play the moves again, one square at a time, and count those that were not certain."""
    game = Game(minefield)
    known = _Knowledge(Board.of(game.position(), budget))
    guesses, kept = 0, []
    for move in moves:
        square, flag = move
        if game.status[square] != UNKNOWN or not game.safe_left:
            continue
        certain = known.proves(move)
        guesses += not certain
        if not (certain and flag):
            kept.append(move)
        if game.is_mine(square) != flag:
            return Judgement(guesses, bool(known.safe), kept)
        if flag:
            known.survived_flag(square)
        else:
            game.open_square(square, changes := Changes())
            known.show(changes)
    return Judgement(guesses, False, kept)


def replayed(minefield: Minefield, moves: str) -> Game:
    """Return the game after these moves, which are joined by full stops, as in "12.f3.40"."""
    game = Game(minefield)
    game.timed = False
    for move in moves.split(".") if moves else ():
        found = re.fullmatch(r"(f?)([0-9]{1,9})", move)
        square = int(found[2]) if found else len(game.status)
        if not found or game.outcome or game.status[square : square + 1] != [UNKNOWN]:
            raise BadInput(
                f"the move {move[:20]!r} does not fit this game. Copy the whole command from "
                "the report, or give --show without moves"
            )
        place = game.grid.pair(square)
        if not found[1]:
            game.reveal(*place)
        elif game.is_mine(square):
            game.flag(*place)
        else:
            loss = Loss(square, f"A rule flagged the safe square at {place}.")
            game.push(Turn(None, Changes(), loss))
    return game


class _Knowledge(CertainSquares):
    def proves(self, move: PlayedSquare) -> bool:
        """Return whether the move is certain, with no more work than it takes to tell."""
        proven = self.mines if move.flag else self.safe
        if move.square not in proven:
            self.settle_by_one_number()
        if move.square not in proven:
            self.find_all()
        return move.square in proven

    def survived_flag(self, square: int) -> None:
        """A rule's wrong flag loses the game, so one that does not lose shows a mine."""
        if square not in self.mines:
            self._add((), (square,))
