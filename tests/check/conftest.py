import pytest

from agent import bundled, load
from agent.check import exam


@pytest.fixture(scope="session")
def short_exam():
    paths = [path for path in bundled.testcases() if path.name[0].isdigit()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exam, "_PUZZLES", 60)
        patch.setattr(exam, "_GAMES", {})
        whole = exam.Exam.of([exam.NamedField(p.name, load(p)) for p in paths], timeout=120)
    rungs = {technique: puzzles[:6] for technique, puzzles in whole.ladder.items()}
    return whole._replace(ladder=rungs)


@pytest.fixture
def quick(monkeypatch, short_exam):
    """Makes the command play few fields."""
    cases = [exam.NamedField(each.name, each.minefield) for each in short_exam.questions]
    monkeypatch.setattr(exam, "scored", lambda: cases)
    monkeypatch.setattr(exam, "unscored", lambda: short_exam.unscored)
    monkeypatch.setattr(exam, "ladder", lambda: short_exam.ladder)
