"""Measure win rates: play seeded games, add up their results, and keep them in a journal."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from math import sqrt
from random import Random
from time import process_time
from typing import NamedTuple

from agent.engine.options import Options
from agent.errors import BadInput
from agent.files import cannot_write
from agent.game.minefield import Minefield, Size, deal
from agent.play.session import Session
from rules.guess import POLICY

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


FORMAT = 2
_FORMAT_1 = {"policy": 1, "course": False}  # Lines of format 1 do not state these.


class Journal:
    """A file of finished games, with one JSON object on each line, from which a run can resume.

    `games` holds the file's games by seed, and `policy` is the guessing policy that played them.
    """

    def __init__(self, name: str, trial: Trial) -> None:
        self._name = name
        rule_file = trial.options.rule_file
        self._settings = {
            **trial.size._asdict(),
            "first": trial.first,
            "rules": sha256(rule_file[1].encode()).hexdigest()[:16] if rule_file else "built-in",
            "budget": trial.options.budget,
            "course": trial.options.course,
        }
        self.games: dict[int, GameResult] = {}
        self.policy = POLICY
        self._half_line = b""  # the line that an interrupted run was writing
        self._lacks_newline = False
        try:
            with open(name, "rb") if os.path.isfile(name) else open(name, "ab") as file:
                for number, line in enumerate(file if file.readable() else (), start=1):
                    self._lacks_newline = not line.endswith(b"\n")
                    ours = line.startswith(b'{"format"'[: len(line)]) and not line.endswith(b"}")
                    if self._lacks_newline and ours:
                        self._half_line, self._lacks_newline = line, False
                    elif line.strip():
                        self._read_line(line, number)
        except OSError as error:
            raise cannot_write(self._name, error) from None

    def _read_line(self, line: bytes, number: int) -> None:
        try:
            record = json.loads(line)
            record = {1: _FORMAT_1, FORMAT: {}}[record["format"]] | record
            found, policy = {name: record[name] for name in self._settings}, int(record["policy"])
            kinds = GameResult.__annotations__
            game = GameResult(**{name: kind(record[name]) for name, kind in kinds.items()})
        except (ValueError, KeyError, TypeError):
            cause = "this line is not a game saved by `bench --out`. Give --out another file"
            raise BadInput.at(self._name, number, cause) from None
        if not self.games:
            self.policy = policy
        for name, value in {**self._settings, "policy": self.policy}.items():
            if (has := found.get(name, policy)) != value:
                cause = (
                    f"this game was played with {name} {has}, but this run has {name} {value}. "
                    "Use the same settings, or give --out another file"
                )
                raise BadInput.at(self._name, number, cause)
        self.games[game.seed] = game

    def prepare_to_add(self) -> None:
        """Repair the end of the file. Raise BadInput if its games are of another policy."""
        if self.policy != POLICY:
            first, wins = min(self.games), sum(game.won for game in self.games.values())
            unbroken = next(n for n in range(len(self.games) + 1) if first + n not in self.games)
            raise BadInput.at(
                self._name,
                None,
                f"its {len(self.games):,} games, {wins:,} of them won, were played by guessing "
                f"policy {self.policy}. This version plays policy {POLICY}, so it cannot continue "
                f"the journal. To see its totals, use --seed {first} --games {unbroken}. "
                "To play more games, give --out another file",
            )
        self._append("\n" * self._lacks_newline, cut=len(self._half_line))

    def add(self, games: Iterable[GameResult]) -> None:
        head = {"format": FORMAT, **self._settings, "policy": POLICY}
        self._append("".join(json.dumps({**head, **game._asdict()}) + "\n" for game in games))

    def _append(self, text: str, cut: int = 0) -> None:
        try:
            with open(self._name, "ab") as file:
                if cut:
                    file.truncate(file.tell() - cut)
                file.write(text.encode())
        except OSError as error:
            raise cannot_write(self._name, error) from None


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep other runs out of a journal. The system releases the lock if this run is killed."""
    from filelock import FileLock, Timeout

    if os.path.exists(name) and not os.path.isfile(name):  # a device or a pipe
        yield
        return
    folder, base = os.path.split(os.path.realpath(name))
    lock = FileLock(os.path.join(folder, f".{base}.lock"), timeout=0)
    try:
        if os.access(folder, os.W_OK):  # In a read-only folder, no run can start a journal.
            lock.acquire()
    except Timeout:
        cause = "another run of bench is using this file. Wait for it, or give --out another file"
        raise BadInput.at(name, None, cause) from None
    except OSError as error:
        raise cannot_write(name, error) from None
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()
