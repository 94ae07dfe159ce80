import pytest

from agent.check import exam, ladder
from agent.check.ladder import RUNG
from agent.play.puzzles import only, play_to_end
from rules import TECHNIQUES

NAMES = [name for name in TECHNIQUES if name != "guess"]


@pytest.mark.parametrize("technique", NAMES)
def test_each_puzzle_needs_its_technique_and_no_other(technique):
    puzzles = ladder.ladder()[technique]
    easier, own = only(NAMES[: NAMES.index(technique)]), only([NAMES[0], technique])
    assert len(set(puzzles)) == RUNG
    for puzzle in puzzles:
        assert not any(firing.squares for firing in play_to_end(easier, puzzle).firings)
        assert play_to_end(own, puzzle).outcome == "solved"


def test_a_technique_that_is_not_stored_gets_a_rung(monkeypatch):
    """With subset gone, the rung above it is another one than was stored."""
    stored = ladder.ladder()
    monkeypatch.setattr(ladder, "techniques", lambda: ["one-number", "intersection"])
    monkeypatch.setattr(ladder, "_TRIES_NOW", 400)
    rungs = ladder.ladder()
    assert rungs["one-number"] == stored["one-number"]
    assert rungs["intersection"] and rungs["intersection"] != stored["intersection"]
    assert all(
        play_to_end(only(rungs), puzzle).outcome == "solved" for puzzle in rungs["intersection"]
    )


def test_the_stored_exam_is_what_the_rules_and_the_seeds_give(monkeypatch):
    """If this fails, run `python -m agent.check.exam`."""
    stored, text = exam.Exam.of(), exam._STORE.read_text(encoding="utf-8")
    monkeypatch.setattr(exam, "_stored", dict)
    assert exam.Exam.of() == stored and exam.to_store() == text
