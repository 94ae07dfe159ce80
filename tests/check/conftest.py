import pytest

from agent.check import exam


@pytest.fixture(scope="session")
def short_exam():
    whole = exam.Exam.of(timeout=120)
    rungs = {technique: puzzles[:6] for technique, puzzles in whole.ladder.items()}
    questions = [each for each in whole.questions if each.name[0].isdigit()]
    return whole._replace(questions=questions, ladder=rungs, unscored=whole.unscored[:60])


@pytest.fixture
def quick(monkeypatch, short_exam):
    """Makes the command play few fields."""
    cases = [exam.NamedField(each.name, each.minefield) for each in short_exam.questions]
    monkeypatch.setattr(exam, "scored", lambda: cases)
    monkeypatch.setattr(exam, "unscored", lambda: short_exam.unscored)
    monkeypatch.setattr(exam, "ladder", lambda: short_exam.ladder)
