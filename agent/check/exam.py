"""The fields that every submission plays. They are the same on every run.

Dealing the games and rating the fields would take a tenth of a check, so the results are stored in
`exam.json`. What is missing there is worked out. To store it, run `python -m agent.check.exam`.
"""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from agent.bundled import testcases
from agent.check.ladder import from_line, ladder, puzzle, to_line
from agent.engine.options import Options
from agent.formats.reading import load
from agent.game.minefield import PRESETS, Minefield, playable
from agent.play.generate import new
from agent.play.puzzles import play_to_end
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.chain import Chain
from rules.kit.facts import UNKNOWN

EXTRA = Chain.technique  # The course does not ask for it, and tries all combinations instead.
_PUZZLES = 1000
_GAMES = {"beginner": 10, "intermediate": 4}
_STORE = Path(__file__).with_name("exam.json")


class NamedField(NamedTuple):
    name: str
    minefield: Minefield


def scored() -> Iterator[NamedField]:
    """Yield the built-in scored fields: the test cases, and games that need no guess."""
    for path in testcases():
        yield NamedField(path.name, playable(load(path)))
    yield from _games(no_guess=True)


def unscored() -> Iterator[NamedField]:
    """Yield fields that may need a guess. Small ones come first, to show a mistake simply."""
    puzzles = [NamedField(f"puzzle {seed}", puzzle(Random(seed))) for seed in range(_PUZZLES)]
    yield from sorted(puzzles, key=lambda each: _shape(each.minefield))
    yield from _games(no_guess=False)


def _games(no_guess: bool) -> Iterator[NamedField]:
    for preset, games in _GAMES.items():
        for seed in range(games):
            name = f"new --preset {preset} --seed {seed}{' --no-guess' * no_guess}"
            if line := _stored().get(name):
                yield NamedField(name, from_line(line))
            else:
                yield NamedField(name, new(*PRESETS[preset], seed=seed, no_guess=no_guess))


class Question(NamedTuple):
    """A scored field. If it carries no points, `waived` says why."""

    name: str
    minefield: Minefield
    needs: str = ""  # the hardest technique that the built-in rules use on it
    waived: str = ""


class Exam(NamedTuple):
    questions: list[Question]
    ladder: dict[str, list[Minefield]]
    unscored: list[NamedField]
    timeout: float = 20
    course: bool = False

    @classmethod
    def of(
        cls, own: Iterable[NamedField] = (), timeout: float = 20, course: bool = False
    ) -> "Exam":
        """Return the exam. A teacher's `own` fields replace the built-in scored fields."""
        options = Options(course=course)
        questions = [_question(field, options) for field in list(own) or scored()]
        rungs = sorted(ladder().items(), key=lambda rung: rung[0] == EXTRA)
        ordered = {technique: sorted(puzzles, key=size) for technique, puzzles in rungs}
        return cls(questions, ordered, list(unscored()), timeout, course)


def size(field: Minefield) -> tuple[int, int]:
    return len(field.position.status), field.position.status.count(UNKNOWN)


def _shape(field: Minefield) -> tuple[int, int]:
    """Fields of one shape are quicker to play in a row, since they share a table of neighbours."""
    return len(field.position.status), field.position.rows


def _question(field: NamedField, options: Options) -> Question:
    if not options.course and (rating := _stored().get(_fingerprint(field.minefield))):
        return Question(*field, *rating)
    game = play_to_end(options, field.minefield)
    used = {TECHNIQUE_OF[firing.rule] for firing in game.firings if firing.squares}
    if game.outcome != "solved":
        return Question(*field, waived="it cannot be solved without a guess")
    if not used:
        return Question(*field, waived="it is solved before any move")
    return Question(*field, needs=max(used, key=list(TECHNIQUES).index))


def _fingerprint(field: Minefield) -> str:
    return sha256(f"{to_line(field)} {field.start} {field.lost_at}".encode()).hexdigest()[:16]


@cache
def _stored() -> dict[str, Any]:
    """Return the games by name, and each scored field's `needs` and `waived` by its fingerprint."""
    stored = json.loads(_STORE.read_text(encoding="utf-8")) if _STORE.exists() else {}
    return stored if stored.get("techniques") == " ".join(TECHNIQUES) else {}


def to_store() -> str:
    """Return the text of `exam.json`."""
    games = {name: to_line(field) for name, field in (*_games(True), *_games(False))}
    questions = [_question(field, Options()) for field in scored()]
    ratings = {_fingerprint(each.minefield): [each.needs, each.waived] for each in questions}
    return json.dumps({"techniques": " ".join(TECHNIQUES), **games, **ratings}, indent=1) + "\n"


if __name__ == "__main__":
    _STORE.unlink(missing_ok=True)
    _STORE.write_text(to_store(), encoding="utf-8")
