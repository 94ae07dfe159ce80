"""Measure win rates: play seeded games, and add up their results."""

import re
from collections.abc import Sequence
from math import inf, sqrt
from operator import sub
from random import Random
from typing import NamedTuple

from agent.bench.bots import Bot, play_bot
from agent.bench.clock import processor_clock, rule_file_clock
from agent.bench.referee import PlayedSquare, judge
from agent.engine.options import Options
from agent.game.minefield import Minefield, Size, deal
from agent.play.session import Session
from rules.guess import POLICY

FIRST = {"corner": "0,0", "opening": "opening:3,3"}  # what these two names stand for
_MOST_MOVES_KEPT = 400  # This is enough for any expert game.


class Trial(NamedTuple):
    """The settings of a run. Together with a seed, they decide a game.

    `first` is "R,C", "opening:R,C" or a name in FIRST. If there is a `bot`, the rules do not play.
    """

    size: Size
    first: str
    options: Options = Options(disabled=frozenset())
    bot: Bot | None = None

    @property
    def policy(self) -> int:
        """The version of the built-in guessing, or 0 for a bot."""
        return 0 if self.bot else POLICY

    def deal(self, seed: int) -> Minefield:
        first = FIRST.get(self.first, self.first)
        row, col = map(int, re.findall(r"\d+", first))
        return deal(self.size, Random(seed), (row, col), first.startswith("opening"))


class GameResult(NamedTuple):
    """How one game went.

    A loss is `avoidable` if a square was certainly safe, and `moves` then holds the game, unless
    it is very long. `forfeit` describes a bot's illegal, malformed or late move.
    """

    seed: int
    won: bool
    guesses: int
    seconds: float
    slowest_move: float
    avoidable: bool = False
    moves: str = ""
    forfeit: str = ""


def play_games(trial: Trial, seeds: Sequence[int]) -> list[GameResult]:
    return [play_game(trial.options, trial.deal(seed), seed, trial.bot) for seed in seeds]


def play_game(
    options: Options, minefield: Minefield, seed: int, bot: Bot | None = None, record: bool = False
) -> GameResult:
    """Play a game, and then judge its moves. With `record`, keep them however it ended."""
    if bot:
        won, moves, seconds, forfeit = play_bot(bot, minefield)
    else:
        session, seconds = _play_rules(options, minefield)
        won, forfeit = not session.loss and not session.game.safe_left, ""
        if options.built_in and not record:  # These guess only when they must, and they say so.
            guesses = sum([firing.guesses for firing in session.firings])
            return GameResult(seed, won, guesses, *_total_and_slowest(seconds))
        moves = [
            PlayedSquare(*each) for firing in session.firings for each in firing.verdicts.items()
        ]
    guesses, avoidable, moves = judge(minefield, moves, options.budget)
    wanted = record or (avoidable and len(moves) <= _MOST_MOVES_KEPT)
    text = ".".join(map(str, moves)) if wanted else ""
    return GameResult(seed, won, guesses, *_total_and_slowest(seconds), avoidable, text, forfeit)


def _play_rules(options: Options, minefield: Minefield) -> tuple[Session, list[float]]:
    """Return the finished game, and the time of each firing."""
    clock = processor_clock() if options.built_in else rule_file_clock()
    times = [clock()]
    session = Session.using(options, minefield)
    session.finish(lambda: times.append(clock()))
    return session, list(map(sub, [*times[1:], clock()], times))


def _total_and_slowest(seconds: list[float]) -> tuple[float, float]:
    return round(sum(seconds), 6), round(max(seconds, default=0.0), 6)


_Z = 1.959964  # A normal variable lies within this many standard deviations 95% of the time.


class Tally:
    """The running totals of a run. It keeps only one byte for each game."""

    def __init__(self, seeds: range) -> None:
        self.seeds = seeds
        self.games = self.wins = self.guesses = 0
        self.seconds = self.slowest_move = 0.0
        self.avoidable_losses = self.forfeits = 0
        self.example: GameResult | None = None  # the shortest of the avoidable losses
        self.first_forfeit: GameResult | None = None
        self._won = bytearray(len(seeds))

    def add(self, game: GameResult) -> None:
        self.games += 1
        self.wins += game.won
        self.guesses += game.guesses
        self.seconds += game.seconds
        self.slowest_move = max(self.slowest_move, game.slowest_move)
        self._won[game.seed - self.seeds.start] = game.won
        if game.avoidable:
            self.avoidable_losses += 1
            self.example = min(self.example or game, game, key=_length_and_seed)
        if game.forfeit:
            self.forfeits += 1
            self.first_forfeit = min(self.first_forfeit or game, game)

    def summary(self) -> dict[str, object]:
        first = self.first_forfeit
        return {
            "games": self.games,
            "wins": self.wins,
            "win_rate": self.wins / self.games,
            "interval": wilson_interval(self.wins, self.games),
            "seconds_per_game": round(self.seconds / self.games, 6),
            "slowest_move": self.slowest_move,
            "guesses_per_game": self.guesses / self.games,
            "avoidable_losses": self.avoidable_losses,
            "forfeits": self.forfeits,
            "first_forfeit": first and {"seed": first.seed, "cause": first.forfeit},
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


def _length_and_seed(game: GameResult) -> tuple[float, int]:
    return len(game.moves) or inf, game.seed


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """Return Wilson's 95% score interval, which stays accurate for rates near 0 and 1."""
    centre = (wins + _Z * _Z / 2) / (games + _Z * _Z)
    half = _Z * sqrt(wins * (games - wins) / games + _Z * _Z / 4) / (games + _Z * _Z)
    return round(max(centre - half, 0.0), 6), round(min(centre + half, 1.0), 6)


def paired_interval(difference: float, split: int, games: int) -> tuple[float, float]:
    """Return the 95% interval of a difference. Just one side won each of `split` games."""
    half = _Z * sqrt(max(split / games - difference**2, 0) / games)
    return max(difference - half, -1.0), min(difference + half, 1.0)
