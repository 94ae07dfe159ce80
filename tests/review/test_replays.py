"""Reading replays."""

import os
import subprocess
import sys

import ms_toollib
import pytest

from agent import BadInput, load
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.formats.replay import toollib
from tests.review.recorder import Recorder, evfs, seeded_game
from tests.support.fields import ROOT

HEAD = "Width: 4\nHeight: 2\nMines: 2\nBoard:\n*000\n000*\n"


def replay(data, name="game.rawvf"):
    (game,) = read(data.encode() if isinstance(data, str) else data, name, ReadOptions()).games
    return game


def aimed(game):
    return [list(step.aimed) for step in game.turns if step.aimed]


def in_each_format(game):
    return [replay(getattr(game, name)(), f"game.{name}") for name in ("rawvf", "avf", "evf")]


def played_by_ms_toollib(game):
    """Return its count of the clicks, and the squares that are open at the end."""
    video = ms_toollib.EvfVideo(raw_data=game.evf())
    video.parse()
    video.analyse()
    video.current_time = 1e9
    cells = [cell for row in video.game_board for cell in row]
    return video.cl, [square for square, cell in enumerate(cells) if cell < 9]


def count_and_open(game):
    return game.spent, [square for square, shown in enumerate(game.status) if shown >= 0]


@pytest.mark.parametrize("seed", range(24))
def test_every_format_gives_the_game_that_was_played(seed):
    game = seeded_game(seed)
    text, *others = in_each_format(game)
    assert (aimed(text), text.result) == ([squares for _, squares in game.reveals], game.outcome)
    for other in others:
        assert [click[1:] for click in other.clicks] == [click[1:] for click in text.clicks]
        assert (other.dealt, other.status, other.spent) == (text.dealt, text.status, text.spent)
    # ms-toollib starts its count again if a click before the first reveal does nothing.
    if game.events[2][0] == "lr" and text.turns and text.turns[0].click.seconds < 0.3:
        assert count_and_open(text) == played_by_ms_toollib(game)


@pytest.mark.parametrize(
    ("buttons", "square", "clicks"),
    [
        ("rc lc lr rr", 4, 1),
        ("rc lc rr lr", 4, 1),
        ("rc lc lr lc lr rr", 4, 2),
        ("rc lc lr rr", 5, 2),
        ("rc rr", 4, 1),
        ("rc rr", None, 1),
        ("lc rc lr rr", None, 0),
        ("lc cc rr lr", 4, 1),
        ("l r l r m m", 4, 2),
        ("l l r r", 1, 2),
        ("lr", 1, 0),
    ],
)
def test_clicks_are_counted_as_ms_toollib_counts_them(buttons, square, clicks):
    game = Recorder.of("*000 000*").click(4).flag(0).mouse(buttons, square).click(2)
    found = count_and_open(replay(game.evf(), "game.evf"))
    assert found == played_by_ms_toollib(game) and found[0] == 3 + clicks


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
    assert ("Clone 0.97" in ran.out + ran.err) == (suffix == "mvf")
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
    assert "needs the replays extra" in ran.err
    assert "You won" in ran.out


@pytest.mark.parametrize(
    ("name", "settings"), [("avf", {}), ("rmv", {"version": 1}), ("rmv", {"version": 2})]
)
def test_question_marks_are_played(name, settings):
    game = Recorder.of("*000 0*00").click(4).flag(0, 0, 0).mouse("lc lr", 0)
    for marks, result in ((True, "lost"), (False, "unfinished")):
        data = getattr(game, name)(marks, **settings)
        assert replay(data, f"game.{name}").result == result


def test_a_shift_click_is_a_chord():
    game = Recorder.of("*000 000*").click(4).flag(0).chord(4, "sc lr").click(2)
    assert aimed(replay(game.avf(), "game.avf")) == [[4], [1, 5], [2]]


def test_a_file_is_not_taken_at_its_word_about_the_result():
    def notes(data, name):
        return "".join(replay(data, name).cautions)

    game = Recorder.of("*000").click(3)
    for outcome in ("won", "lost", "unfinished"):
        game.outcome, wrong = outcome, outcome != "won"
        note = "The file says that the game was {}, but its clicks leave it won."
        for version in (1, 2):
            assert notes(game.rmv(version=version), "a.rmv") == note.format(outcome) * wrong
        assert notes(game.evf(), "a.evf") == note.format("not won") * wrong
    game = Recorder.of("*000").click(1)
    assert "was won" in notes(game.avf(score=b"HS|B1"), "a.avf") and not notes(game.avf(), "a.avf")


def test_each_game_of_a_set_is_reviewed_and_solved(run, write):
    write("set.evfs", evfs(Recorder.of("*000").click(3), Recorder.of("0*00").click(0, 1)))
    found = [
        (each["file"], each["outcome"]) for each in run("review", "set.evfs", "--json").records
    ]
    assert found == [("set.evfs#1", "won"), ("set.evfs#2", "lost")]
    assert "2 games" in run("review", "set.evfs").out
    assert len(run("solve", "set.evfs", "--json").records) == 2
    assert "holds no game" in run("review", write("empty.evfs", evfs())).err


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
