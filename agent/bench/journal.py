"""The file of finished games, one JSON object a line, from which a run resumes."""

import json
import os
from collections.abc import Iterable
from hashlib import sha256

from agent.bench.games import Game, Trial
from agent.errors import BadInput
from agent.files import cannot_write

FORMAT = 1


class Journal:
    """`games` are the ones in the file already, by seed."""

    def __init__(self, name: str, trial: Trial) -> None:
        self._name = name
        rule_file = trial.recipe.rule_file
        self._settings = {
            "format": FORMAT,
            **trial.size._asdict(),
            "first": trial.first,
            "rules": sha256(rule_file[1].encode()).hexdigest()[:16] if rule_file else "built-in",
            "budget": trial.recipe.budget,
        }
        self.games: dict[int, Game] = {}
        try:
            with open(name, "a+b") as file:
                file.seek(0)
                *lines, rest = file.read().split(b"\n") if os.path.isfile(name) else [b""]
                for number, line in enumerate(lines, start=1):
                    if line.strip():
                        self._take(line, number)
                if rest.endswith(b"}") or not rest.startswith(b'{"format"'[: len(rest)]):
                    self._take(rest, len(lines) + 1)
                    file.write(b"\n")
                elif rest:  # the line that an interrupted run was writing
                    file.truncate(file.tell() - len(rest))
        except OSError as error:
            raise cannot_write(self._name, error) from None

    def _take(self, line: bytes, number: int) -> None:
        try:
            record = json.loads(line)
            found = {name: record[name] for name in self._settings}
            kinds = Game.__annotations__
            game = Game(**{name: kind(record[name]) for name, kind in kinds.items()})
        except (ValueError, KeyError, TypeError):
            cause = "this is not a game from `bench --out`; choose another file"
            raise BadInput.at(self._name, number, cause) from None
        for name, value in self._settings.items():
            if found[name] != value:
                cause = f"this game has {name} {found[name]}, not {value}; choose another --out"
                raise BadInput.at(self._name, number, cause)
        self.games[game.seed] = game

    def add(self, games: Iterable[Game]) -> None:
        lines = [json.dumps({**self._settings, **game._asdict()}) + "\n" for game in games]
        try:
            with open(self._name, "a", encoding="utf-8") as file:
                file.write("".join(lines))
        except OSError as error:
            raise cannot_write(self._name, error) from None
