"""Reading replays."""

import os
import subprocess
import sys

import pytest

from agent import BadInput, load
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.formats.replay import toollib
from tests.review.recorder import Recorder, seeded_game
from tests.support.fields import ROOT

HEAD = "Width: 4\nHeight: 2\nMines: 2\nBoard:\n*000\n000*\n"


def replay(data, name="game.rawvf"):
    (game,) = read(data.encode() if isinstance(data, str) else data, name, ReadOptions()).games
    return game


def aimed(game):
    return [list(step.aimed) for step in game.turns if step.aimed]


@pytest.mark.parametrize("seed", range(16))
def test_ms_toollib_makes_the_same_game_of_the_same_mouse(seed):
    game = seeded_game(seed)
    text = replay(game.rawvf())
    binary = replay(game.evf(), "game.evf") if seed % 2 else replay(game.avf(), "game.avf")
    assert aimed(binary) == aimed(text) == [squares for _, squares in game.reveals]
    assert (binary.dealt, binary.result) == (text.dealt, game.outcome)
    assert [click[1:] for click in binary.clicks] == [click[1:] for click in text.clicks]
    assert binary.status == text.status


@pytest.mark.parametrize(
    ("header", "events", "opened"),
    [
        ("", "0.5 lr (20 3)", [[1]]),
        ("", "Events:\n-0,10 LC 2 1 (20 3) (l)\n0.000 start\n0 lr 2 1\nnumber1 2 1", [[1]]),
        ("", "0 lc (20 3)\n1 mv (-3 3)\n2 lr (-3 3)\n3 lc (3 3)\n4 lr (64 3)", []),
        ("", "0 lc (3 3)\n1 rc (3 3)\n2 rr (3 3)\n3 mv (20 3)\n4 lr (20 3)", []),
        ("", "0 lr (3 20)\n1 rc (3 3)\n2 lc (3 20)\n3 lr (3 20)", [[4], [1, 5]]),
        ("", "0 lr (3 20)\n1 rc (3 3)\n1 rr (3 3)\n2 sc (3 20)\n3 lr (3 20)", [[4], [1, 5]]),
        ("", "0 lr (3 20)\n1 rc (3 3)\n1 rr (3 3)\n3 lr (3 20)", [[4]]),
        ("SuperClick: On\n", "0 lr (3 20)\n1 rc (3 3)\n1 rr (3 3)\n3 lr (3 20)", [[4], [1, 5]]),
        ("", "0 rc (20 3)\n0 rr (20 3)\n" * 3 + "1 lr (20 3)", []),
        ("Marks: On\n", "0 rc (20 3)\n0 rr (20 3)\n" * 3 + "1 lr (20 3)", [[1]]),
        ("", "0 mt\n" + "0 rc (20 3)\n0 rr (20 3)\n" * 3 + "1 lr (20 3)", [[1]]),
        ("", "0 lr (3 3)\n1 lr (20 3)", [[0]]),
    ],
)
def test_the_mouse(header, events, opened):
    assert aimed(replay(header + HEAD + events)) == opened


def test_a_flag_stops_an_opening_unless_the_result_shows_otherwise():
    game = Recorder.of("00000*").flag(2).click(0)
    assert replay(game.rawvf()).status == [0, 0, -2, -4, -4, -4]
    assert replay(game.rawvf(Status="won")).status == [0, 0, 0, 0, 1, -4]
    (caution,) = replay(game.rawvf() + "0.9 boom").cautions
    assert caution == "The file says that the game was lost, but its clicks leave it unfinished."


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Width: 4\n*000", 'no line "Board:"'),
        ("Board:\n0.1 lr (1 1)", "line 1: the board has 0 rows"),
        (HEAD.replace("000*\n", ""), "line 4: the board has 1 row, but the header says 2"),
        (HEAD.replace("000*", "00*"), "line 6: the row has 3 squares, but the board is 4 wide"),
        (HEAD.replace("000*", "0x0*"), "line 6: column 1 has 'x'"),
        (HEAD.replace("Mines: 2", "Mines: 3"), "line 3: the header says 3 mines"),
        ("SquareSize: 0\n" + HEAD, "line 1: squaresize must be a whole number of 1 or more"),
        ("Board:\n**", "line 1: a board of 2 squares cannot hold 2 mines"),
        (HEAD + "0.1 lr (20", "line 7: an event must look like"),
        (HEAD + "0.1 lr", "line 7: an event must look like"),
        (HEAD + "nan lr (20 3)", "line 7: an event must look like"),
        (HEAD + "lr (20 3)", "line 7: an event must look like"),
    ],
)
def test_a_bad_rawvf_names_its_line(text, error):
    with pytest.raises(BadInput, match=r"^game\.rawvf") as raised:
        replay(text)
    assert error in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(encoding):
    text = Recorder.of("*000").click(3).rawvf(Player="Zoë: 1st").replace("\n", "\r\n")
    game = replay(text.encode(encoding))
    assert (game.player, game.result) == ("Zoë: 1st", "won")


def test_a_replay_is_a_minefield_that_starts_where_the_player_did(run, write):
    game = Recorder.of("000*0 00000 00000").click(10)
    files = {"a.rawvf": game.rawvf(), "b.txt": game.rawvf(), "c.EVF": game.evf(), "d": game.avf()}
    for name, content in files.items():
        minefield = load(write(name, content))
        assert (minefield.mine_squares, minefield.start) == ([(0, 3)], (2, 0))
        assert run("solve", name, "--json").records[0]["outcome"] == "solved"


@pytest.mark.parametrize("suffix", ["avf", "rmv", "evf", "mvf"])
def test_a_damaged_file_is_refused_and_leaves_nothing_behind(suffix, run, write, tmp_path):
    write(f"bad.{suffix}", Recorder.of("*000").click(3).avf()[:11] + bytes(40))
    ran = run("solve", f"bad.{suffix}")
    assert ran.status == 2
    assert f"bad.{suffix}: " in ran.out + ran.err
    assert [path.name for path in tmp_path.iterdir()] == [f"bad.{suffix}"]


def test_a_library_that_hangs_is_given_up_on(monkeypatch):
    monkeypatch.setattr(toollib, "TIME_LIMIT", 0)
    with pytest.raises(BadInput, match="did not read it within"):
        replay(Recorder.of("*000").click(3).evf(), "game.evf")


def test_without_the_extra_one_line_says_how_to_get_it(run, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "ms_toollib", None)
    game = Recorder.of("*000").click(3)
    ran = run("review", write("a.evf", game.evf()), write("b.rawvf", game.rawvf()))
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "pip install 'minesweeper-agent[replays]'" in ran.err
    assert "You won" in ran.out


def test_question_marks_that_ms_toollib_ignores_get_a_caution():
    game = Recorder.of("*000 0*00").click(4).flag(1)
    assert not replay(game.avf(marks=True), "game.avf").cautions
    assert "Question marks" in replay(game.flag(1).avf(marks=True), "game.avf").cautions[0]
    assert not replay(game.avf(), "game.avf").cautions


def test_a_file_that_claims_a_win_is_not_taken_at_its_word():
    game = Recorder.of("*000").click(1)
    game.outcome = "won"
    assert "its clicks leave it unfinished" in replay(game.evf(), "game.evf").cautions[0]


def test_a_script_without_a_main_guard_reads_replays_after_a_damaged_one(write, tmp_path):
    game = Recorder.of("*000").click(3)
    write("good.avf", game.avf())
    write("bad.avf", game.avf()[:11] + bytes(40))
    script = """
import agent
for name in ("good.avf", "bad.avf", "good.avf"):
    try:
        print(agent.load(name).mine_squares)
    except agent.BadInput:
        print("refused")
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, write("script.py", script)]
    ran = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=90
    )
    assert (ran.stdout.splitlines(), ran.stderr) == (["[(0, 0)]", "refused", "[(0, 0)]"], "")
