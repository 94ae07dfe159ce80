"""Plays seeded deals through the engine, and sums them up."""

from collections.abc import Sequence
from random import Random
from time import process_time
from typing import NamedTuple

from agent.engine.options import Options
from agent.game.minefield import Minefield, Size, deal
from agent.play.session import Session

FIRST = {"corner": (0, 0), "opening": (3, 3)}


class Trial(NamedTuple):
    """All that decides a game, but for its seed."""

    size: Size
    first: str
    recipe: Options = Options(disabled=frozenset())

    def deal(self, seed: int) -> Minefield:
        return deal(self.size, Random(seed), FIRST[self.first], self.first == "opening")


class Game(NamedTuple):
    """Times are processor seconds, so they do not grow with the number of workers."""

    seed: int
    won: bool
    guesses: int
    seconds: float
    slowest_move: float


def play_games(trial: Trial, seeds: Sequence[int]) -> list[Game]:
    return [play_game(trial.recipe, trial.deal(seed), seed) for seed in seeds]


def play_game(setup: Options, minefield: Minefield, seed: int) -> Game:
    began = last = process_time()
    session = Session.using(setup, minefield)
    guesses, slowest = 0, 0.0
    for firing in session.run():
        now = process_time()
        slowest, last = max(slowest, now - last), now
        guesses += firing.guesses
    won = not session.loss and not session.game.safe_left
    return Game(seed, won, guesses, round(process_time() - began, 6), round(slowest, 6))
