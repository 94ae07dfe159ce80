"""Practice: the verdict on an answer, against brute force, and `play` on a directory."""

import pytest

from agent import BadInput
from agent.play.practice import Exercise
from tests.support import brute
from tests.support.fields import case, case_path, field, small_field


def test_only_a_certain_move_is_right_and_every_answer_gets_a_proof():
    checked = 0
    for minefield in map(small_field, range(25)):
        try:
            exercise = Exercise(minefield)
        except BadInput:  # Its zeros opened every safe square.
            continue
        position = exercise.position
        certain = brute.certain(position)
        assert ("Make a certain move" in exercise.question) == (False in certain.values())
        for square in brute.unknowns(position)[:4] if False in certain.values() else ():
            for flag in (False, True):
                right, _, lesson = exercise.answer(position.grid.pair(square), flag)
                assert right == (certain.get(square) == flag)
                assert certain[lesson.square] == lesson.reasons[-1].mine
                assert (lesson.square == square) == (square in certain)
                checked += 1
    assert checked > 60


def test_where_nothing_is_safe_a_good_guess_is_right():
    exercise = Exercise(field("7x1x2 m1HHHmH"))
    assert "best guess" in exercise.question
    assert [exercise.answer((0, col)).right for col in (0, 3)] == [False, True]
    assert not exercise.answer((0, 3), flag=True).right


def test_flags_are_trusted_only_if_all_are_right():
    assert Exercise(field("5x1x2 M1HHm")).position.to_rows() == ["F1HHH"]
    assert Exercise(field("5x1x2 M1HFm")).position.to_rows() == ["H1HHH"]


def test_an_open_square_is_no_answer():
    for square in [(1, 0), (5, 5)]:
        with pytest.raises(BadInput):
            Exercise(case(1)).answer(square)


def test_play_asks_for_a_move_in_each_puzzle(run, write):
    for name in "abcd":
        write(f"set/{name}.mine", case_path(1).read_text())
    write("set/bad.mine", "3x1x1\nH3H")
    ran = run("play", "set", stdin="what\nr 9 9\nr 0 1\nflag 0,2\nskip\nquit")
    right, wrong, skipped, _ = ran.out.split("Puzzle ")[1:]
    assert "Right. (0, 1) is safe, by the pattern 1-1." in right
    assert "Wrong. (0, 2) is safe" in wrong and "is safe, by" in skipped
    caption = Exercise(case(1)).answer((0, 2)).lesson.reasons[-1].proof.caption
    assert caption in " ".join(wrong.split())
    assert ran.out.endswith("You got 1 of 3 puzzles right.\n")
    assert ran.status == 2 and "bad.mine" in ran.err and "off the board" in ran.err
