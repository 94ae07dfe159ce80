"""What every submission of one run is put through."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from agent.bundled import testcases
from agent.check.ladder import ladder, played, puzzle
from agent.engine.options import Options
from agent.formats.reading import load
from agent.game.minefield import PRESETS, Minefield, playable
from agent.play.making import new
from rules import TECHNIQUE_OF, TECHNIQUES

_PUZZLES = 1000
_GAMES = {"beginner": 10, "intermediate": 4}


class Field(NamedTuple):
    name: str
    minefield: Minefield


def scored() -> Iterator[Field]:
    """The test cases, and games that need no guess."""
    for path in testcases():
        yield Field(path.name, playable(load(path)))
    yield from _games(no_guess=True)


def unscored() -> Iterator[Field]:
    """Fields that may need a guess. Small ones first, so that a mistake shows on a few squares."""
    for seed in range(_PUZZLES):
        yield Field(f"puzzle {seed}", puzzle(Random(seed)))
    yield from _games(no_guess=False)


def _games(no_guess: bool) -> Iterator[Field]:
    for preset, games in _GAMES.items():
        for seed in range(games):
            name = f"new --preset {preset} --seed {seed}{' --no-guess' * no_guess}"
            yield Field(name, new(*PRESETS[preset], seed=seed, no_guess=no_guess))


class Question(NamedTuple):
    """A scored field. It carries points if it `needs` a technique; if not, `waived` says why."""

    name: str
    minefield: Minefield
    needs: str = ""  # the hardest that the built-in rules use on it
    waived: str = ""


class Exam(NamedTuple):
    questions: list[Question]
    ladder: dict[str, list[Minefield]]
    unscored: list[Field]
    timeout: float = 20
    course: bool = False

    @classmethod
    def of(cls, own: Iterable[Field] = (), timeout: float = 20, course: bool = False) -> "Exam":
        """A teacher's `own` fields take the place of the built-in scored ones."""
        setup = Options(course=course)
        questions = [_question(field, setup) for field in list(own) or scored()]
        return cls(questions, ladder(), list(unscored()), timeout, course)


def _question(field: Field, setup: Options) -> Question:
    game = played(setup, field.minefield)
    used = {TECHNIQUE_OF[firing.rule] for firing in game.firings if firing.squares}
    if game.outcome != "solved":
        return Question(*field, waived="it cannot be solved without a guess")
    if not used:
        return Question(*field, waived="it is solved before any move")
    return Question(*field, needs=max(used, key=list(TECHNIQUES).index))
