"""`agent.check`: check one rule file from Python."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from agent.bundled import locate
from agent.errors import BadInput, RuleError
from agent.formats.reading import load_all, walk
from agent.game.minefield import Minefield, Puzzle, playable
from agent.play.solving import refuse_wrong_flags

# Every program imports this file, so the rest of the marking is imported only when it is used.
if TYPE_CHECKING:
    from agent.check.exam import Exam
    from agent.check.marking import Marks, Scheme, StudentMarks
    from agent.check.report import Report

PathName = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Check:
    """What `check` found. A notebook shows it as the student's feedback page."""

    _row: "StudentMarks"
    _marks: "Marks"
    _report: "Report"
    _exam: "Exam"
    _scheme: "Scheme"

    @property
    def sound(self) -> bool:
        return not self._report.counterexamples

    @property
    def points(self) -> float:
        return self._marks.points.total

    def to_json(self) -> dict[str, object]:
        from agent.check.feedback import marks_json

        unsaved = [None] * len(self._report.counterexamples)
        return marks_json(self._row, self._marks, self._report, self._scheme, unsaved)

    def __repr__(self) -> str:
        points = f"{self.points:g} of {self._scheme.most.total:g} points"
        verdict = "sound" if self.sound else "unsound"
        return f"<{self._row.label}: {verdict}, {points}. Next step: {self.to_json()['next']}>"

    def _repr_html_(self) -> str:
        """Return the page in a frame, which keeps its style apart from the notebook's."""
        from agent.check.pages import student_page

        page = escape(student_page(self._row, self._exam, self._scheme))
        style = "width: 100%; height: 36rem; border: 1px solid #d8dee4; resize: vertical"
        return f'<iframe title="Feedback" sandbox style="{style}" srcdoc="{page}"></iframe>'


def check(
    rules: PathName,
    *,
    fields: PathName | Minefield | Iterable[PathName | Minefield] = (),
    scheme: PathName | None = None,
    allow: str | Collection[str] = (),
    timeout: float = 20,
    course: bool = False,
) -> Check:
    """Test a rule file for soundness and strength, as `minesweeper check` does."""
    from agent.check.exam import Exam, NamedField
    from agent.check.marking import Scheme, mark
    from agent.check.submissions import single_file

    if not isinstance(rules, (str, os.PathLike)):
        raise BadInput(
            "check needs the path of a rule file, because the rules run in another process. "
            "In a notebook, begin their cell with %%writefile minesweeper.py"
        )
    if not timeout > 0:
        raise BadInput(f"the timeout must be more than 0 seconds, not {timeout}")
    allowed = [allow] if isinstance(allow, str) else allow
    marking = Scheme.read(None if scheme is None else os.fspath(scheme), allowed)
    given = [fields] if isinstance(fields, (str, os.PathLike, Minefield)) else fields
    exam = Exam.of([NamedField(*each) for each in _named(given)], timeout, course)
    (row,) = mark([single_file(os.fspath(rules))], exam, marking)
    (marks,) = row.files
    if not marks.report:
        raise marks.error or RuleError()
    return Check(row, marks, marks.report, exam, marking)


def _named(fields: Iterable[PathName | Minefield]) -> Iterator[tuple[str, Minefield]]:
    for number, given in enumerate(fields, start=1):
        if isinstance(given, (str, os.PathLike)):
            named = _in_files(os.fspath(given))
        else:
            named = [(f"field {number}", given)]
        for name, board in named:
            try:
                refuse_wrong_flags(minefield := playable(board))
            except BadInput as error:
                raise error.within(name) from None
            yield name, minefield


def _in_files(path: str) -> list[tuple[str, Puzzle]]:
    """Return the boards in a file or a folder, with the names that the command gives them."""
    files = {path: path}
    if os.path.isdir(folder := locate(path)):
        files = {name: os.path.join(folder, name) for name in walk(folder)[0]}
        if not files:
            raise BadInput.at(path, None, "the directory holds no minefield")
    return [
        (f"{name}#{number}" if len(boards) > 1 else name, board)
        for name, file in files.items()
        for boards in [load_all(file)]
        for number, board in enumerate(boards, start=1)
    ]
