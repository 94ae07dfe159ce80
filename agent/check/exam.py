"""What every submission of one run is put through."""

from collections.abc import Iterable
from typing import NamedTuple

from agent.check import fields
from agent.check.fields import Field
from agent.check.ladder import ladder, played
from agent.engine.options import Options
from agent.game.minefield import Minefield
from rules import TECHNIQUE_OF, TECHNIQUES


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
        questions = [_question(field, setup) for field in list(own) or fields.scored()]
        return cls(questions, ladder(), list(fields.unscored()), timeout, course)


def _question(field: Field, setup: Options) -> Question:
    game = played(setup, field.minefield)
    used = {TECHNIQUE_OF[firing.rule] for firing in game.firings if firing.squares}
    if game.outcome != "solved":
        return Question(*field, waived="it cannot be solved without a guess")
    if not used:
        return Question(*field, waived="it is solved before any move")
    return Question(*field, needs=max(used, key=list(TECHNIQUES).index))
