"""play and new."""

import re
from pathlib import Path

from agent import load, new, solve
from agent.play import generate
from tests.support.fields import case_path


def answers(run, script, *arguments):
    ran = run("play", *arguments, stdin=script.replace(";", "\n"))
    assert ran.status == 0
    return ran.out.split("\n> ")


def test_play_points_out_a_wrong_flag_and_blames_it(run):
    _, _, hint, asked, lost, *_ = answers(run, "f 4 2;hint;engine on;anyway", "--seed", 8)
    assert "The flag at (4, 2) is wrong." in hint
    assert "which the numbers rule out" in asked and "The engine is off" in asked
    assert "misled by the wrong flag at (4, 2)" in lost


def test_play_shows_the_chain_behind_a_move_and_folds_the_rest(run):
    _, hint, played, *_ = answers(run, "hint;engine on", case_path(7))
    for text in (hint, played):
        assert text.index("chain-start") < text.index("chain-link") < text.index("chain-safe")
        assert text.count(". chain-") == 3
    assert "Folded away: " in answers(run, "engine on", case_path(6))[1]


def test_undo_and_redo_go_by_commands(run):
    said = answers(run, "f 0 0;engine on;undo;undo;redo;redo;undo;engine off;s;u", case_path(1))
    boards = [re.findall(r"^\d  .*", text, re.MULTILINE) for text in said]
    assert [boards.index(board) for board in boards[:9]] == [0, 1, 2, 1, 0, 1, 2, 1, 1]
    assert boards[10] == boards[1] != boards[9]


def test_a_game_is_reviewed_once_and_reopens_as_lost(run):
    said = answers(run, "r 0 0;save lost.mine;open lost.mine;undo", case_path(1))
    assert "Review" in said[1] and "Review" not in said[3]
    assert "Lost." in said[3] and "2 mines left" in said[4]


def test_a_hint_is_not_traced_and_a_step_is(run):
    assert "FIRE" not in run("play", case_path(1), "--watch", "all", stdin="hint").err
    again = run("play", case_path(1), "--watch", "rules", stdin="hint\nstep\nundo\nstep")
    assert again.err.count("FIRE 1 ") == 2


def test_a_rule_prints_when_it_is_played_and_only_then(run, write):
    write("loud.clp", '(defrule loud (Remaining) => (printout t "hello" crlf) (reveal-square 1))')
    said = answers(run, "hint;step;undo;step;undo;redo;facts", case_path(1), "--rules", "loud.clp")
    assert [text.count("hello") for text in said[:8]] == [0, 0, 1, 0, 1, 0, 0, 0]


def test_two_techniques_share_a_folder(run):
    def deal(needs, *more):
        return run("new", "--needs", needs, "--seed", 1, "--out", "set", *more)

    assert [deal(needs).status for needs in ("subset", "intersection")] == [0, 0]
    assert all("exists" in deal(needs).err for needs in ("subset", "intersection"))
    assert [deal(needs, "--force").status for needs in ("intersection", "subset")] == [0, 0]
    assert {path.name: solve(load(path)).hardest for path in Path("set").iterdir()} == {
        "9x9x10-001.mine": "subset",
        "9x9x10-001-intersection.mine": "intersection",
    }


def test_a_very_large_deal_is_not_played_for_its_comment(monkeypatch):
    monkeypatch.delattr(generate, "play_out")
    assert new(101, 100, 2000, seed=1).position.comments == ("seed 1, opened at (50, 50)",)
