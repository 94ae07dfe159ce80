"""Measure win rates: play seeded games, and add up their results."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from time import process_time
from typing import NamedTuple

from agent.engine.options import Options
from agent.game.minefield import Minefield, Size, deal
from agent.play.session import Session

FIRST = {"corner": (0, 0), "opening": (3, 3)}


class Trial(NamedTuple):
    """The settings of a run. Together with a seed, they decide a game."""

    size: Size
    first: str
    options: Options = Options(disabled=frozenset())

    def deal(self, seed: int) -> Minefield:
        return deal(self.size, Random(seed), FIRST[self.first], self.first == "opening")


class GameResult(NamedTuple):
    """How one game went. Times are processor seconds, so more workers do not increase them."""

    seed: int
    won: bool
    guesses: int
    seconds: float
    slowest_move: float


def play_games(trial: Trial, seeds: Sequence[int]) -> list[GameResult]:
    return [play_game(trial.options, trial.deal(seed), seed) for seed in seeds]


def play_game(options: Options, minefield: Minefield, seed: int) -> GameResult:
    began = last = process_time()
    session = Session.using(options, minefield)
    guesses, slowest = 0, 0.0
    for firing in session.run():
        now = process_time()
        slowest, last = max(slowest, now - last), now
        guesses += firing.guesses
    won = not session.loss and not session.game.safe_left
    return GameResult(seed, won, guesses, round(process_time() - began, 6), round(slowest, 6))


_Z = 1.959964  # A normal variable lies within this many standard deviations 95% of the time.


class Tally:
    """The running totals of a run. It keeps only one byte for each game."""

    def __init__(self, seeds: range) -> None:
        self.seeds = seeds
        self.games = self.wins = self.guesses = 0
        self.seconds = self.slowest_move = 0.0
        self._won = bytearray(len(seeds))

    def add(self, game: GameResult) -> None:
        self.games += 1
        self.wins += game.won
        self.guesses += game.guesses
        self.seconds += game.seconds
        self.slowest_move = max(self.slowest_move, game.slowest_move)
        self._won[game.seed - self.seeds.start] = game.won

    def summary(self) -> dict[str, object]:
        return {
            "games": self.games,
            "wins": self.wins,
            "win_rate": self.wins / self.games,
            "interval": wilson_interval(self.wins, self.games),
            "seconds_per_game": round(self.seconds / self.games, 6),
            "slowest_move": self.slowest_move,
            "guesses_per_game": self.guesses / self.games,
        }

    def against(self, other: "Tally") -> dict[str, object]:
        """Return the other tally's figures on the same deals, and the difference in win rate."""
        split = sum(ours != theirs for ours, theirs in zip(self._won, other._won))
        difference = (self.wins - other.wins) / self.games
        return {
            **other.summary(),
            "difference": difference,
            "interval": paired_interval(difference, split, self.games),
            "split": split,
        }


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """Return Wilson's 95% score interval, which stays accurate for rates near 0 and 1."""
    centre = (wins + _Z * _Z / 2) / (games + _Z * _Z)
    half = _Z * sqrt(wins * (games - wins) / games + _Z * _Z / 4) / (games + _Z * _Z)
    return round(max(centre - half, 0.0), 6), round(min(centre + half, 1.0), 6)


def paired_interval(difference: float, split: int, games: int) -> tuple[float, float]:
    """Return the 95% interval of a difference. Just one side won each of `split` games."""
    half = _Z * sqrt(max(split / games - difference**2, 0) / games)
    return max(difference - half, -1.0), min(difference + half, 1.0)
