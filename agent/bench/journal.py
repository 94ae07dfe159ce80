"""Keep the finished games of a run in a file, so that the run can be resumed."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from agent.bench import FIRST, GameResult, Trial
from agent.errors import BadInput
from agent.files import cannot_write
from rules.guess import POLICY

FORMAT = 2
_FORMAT_1 = {"policy": 1, "course": False}  # Lines of format 1 do not state these.
_NO_BOT = {"bot": "none"}  # Only a bot's lines state this.
_NAMES = {first: name for name, first in FIRST.items()}


class Journal:
    """A file of finished games, with one JSON object on each line, from which a run can resume.

    `games` holds the file's games by seed, and `policy` is the guessing policy that played them.
    A bot's policy is 0. `unjudged` counts the games of a rule file that an earlier version saved.
    """

    def __init__(self, name: str, trial: Trial) -> None:
        self._name = name
        rule_file, bot = trial.options.rule_file, trial.bot
        self._settings = {
            **trial.size._asdict(),
            "first": _NAMES.get(trial.first, trial.first),
            "rules": sha256(rule_file[1].encode()).hexdigest()[:16] if rule_file else "built-in",
            "budget": trial.options.budget,
            "course": trial.options.course,
        }
        if bot:
            self._settings |= {"rules": "bot", "bot": bot.identity, "timeout": bot.timeout}
        self.games: dict[int, GameResult] = {}
        self.policy = self._own_policy = trial.policy
        self.unjudged = 0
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
            record = _NO_BOT | {1: _FORMAT_1, FORMAT: {}}[record["format"]] | record
            policy, kinds = int(record["policy"]), GameResult.__annotations__
            game = GameResult(**{name: kinds[name](record[name]) for name in kinds.keys() & record})
        except (ValueError, KeyError, TypeError):
            cause = "this line is not a game saved by `bench --out`. Give --out another file"
            raise BadInput.at(self._name, number, cause) from None
        if not self.games:
            self.policy = policy
        for name, value in {**_NO_BOT, **self._settings, "policy": self.policy}.items():
            if (has := record.get(name)) != value:
                cause = (
                    f"this game was played with {name} {has}, but this run has {name} {value}. "
                    "Use the same settings, or give --out another file"
                )
                raise BadInput.at(self._name, number, cause)
        self.games[game.seed] = game
        self.unjudged += record["rules"] != "built-in" and "avoidable" not in record

    def prepare_to_add(self) -> None:
        """Repair the end of the file. Raise BadInput if its games are of another policy."""
        if self.policy != self._own_policy:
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
        head = {"format": FORMAT, **self._settings, "policy": self.policy}
        results = ({k: v for k, v in game._asdict().items() if v != ""} for game in games)
        self._append("".join(json.dumps(head | result) + "\n" for result in results))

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
