"""`minesweeper review`."""

import pytest

from tests.review.recorder import Recorder

SUBSET = "0000 0000 *00* 000*"


@pytest.fixture
def lost():
    return Recorder.of(SUBSET).click(0, 12, 8)


def test_the_verdict_leads_and_the_lessons_and_figures_follow(run, write, lost):
    ran = run("review", write("a.rawvf", lost.rawvf(Player="Ada")))
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.startswith("You clicked (2, 0), which the ")
    assert "4 x 4, 3 mines, lost, by Ada" in ran.out
    assert "At 0.50 s: (3, 0) had a 25.0% chance of a mine, while 2 squares were" in ran.out
    assert "You missed the safe square (2, 1), by the pattern 1-1. The 1 at " in ran.out
    assert "The chance of surviving the guess was 75.0%." in ran.out
    assert "Time 0.60 s, 3BV 2 of 6, 3.33 3BV per second, efficiency 67% (3 clicks)." in ran.out
    assert run("review", "a.rawvf", "--explain").out.count("X your click") == 2


def test_json(run, write, lost):
    write("a.evf", lost.evf())
    (record,) = run("review", "a.evf", "--json").records
    fixed = {"file": "a.evf", "rows": 4, "cols": 4, "mines": 3, "outcome": "lost", "bbbv": 6}
    assert fixed.items() <= record.items()
    assert [(c["row"], c["col"], c["kind"], c["risk"], c["best"]) for c in record["clicks"]] == [
        (0, 0, "first", 3 / 16, [0, 0]),
        (3, 0, "needless", 0.25, [2, 1]),
        (2, 0, "blunder", 1.0, [2, 1]),
    ]
    assert record["clicks"][1]["missed"]["reasons"][-1]["proof"]["steps"]
    assert [click["fault"] for click in record["clicks"]] == [False, True, True]
    assert record["clicks"][1]["missed"]["pattern"] == "1-1"


def test_a_folder_gets_a_line_a_game_and_survives_a_bad_file(run, write, lost, tmp_path):
    write("games/a.avf", lost.avf()[:40])
    write("games/b.rawvf", lost.rawvf())
    write("games/deep/c.txt", Recorder.of("*000").click(1, 2).rawvf())
    write("games/field.mine", "2x1x1\nmH")
    ran = run("review", "games")
    assert ran.status == 2
    assert "a.avf: ms-toollib could not read this replay" in ran.err
    assert "Skipped: field.mine" in ran.err
    first, second, _, games, _, _, missed, *_ = ran.out.splitlines()
    assert first.split()[:2] == ["b.rawvf", "lost"]
    assert first.endswith("You survived 1 mistake.")
    assert second.endswith("You won, with 1 needless guess.")
    assert games.startswith("2 games: 1 lost, 1 won.")
    assert missed == "  1. mine count: you missed it once."
    outcomes = [record["outcome"] for record in run("review", "games", "--json").records]
    assert outcomes == ["error", "lost", "won"]
    assert not list(tmp_path.rglob("crash.log"))


def test_what_is_no_replay(run, write):
    write("boards/field.mine", "2x1x1\nmH")
    for path, error in [
        ("boards", "there is no replay"),
        ("boards/field.mine", "it holds a board but no clicks"),
        ("gone.avf", "no such file"),
    ]:
        ran = run("review", path)
        assert (ran.status, ran.out) == (2, "")
        assert f"{path}: {error}" in ran.err


def test_standard_input(run, lost):
    assert run("review", "-", "--json", stdin=lost.rawvf()).records[0]["outcome"] == "lost"


def test_a_name_stays_text(run, write, lost):
    name = "[red]\x1b[2J<b>"
    for path in write("a.rawvf", lost.rawvf(Player=name)), write("b.evf", lost.evf(name)):
        assert r"by [red]\x1b[2J<b>" in run("review", path).out
        assert run("review", path, "--json").records[0]["player"] == name


@pytest.mark.parametrize(
    ("mode", "caution"),
    [
        ("Lucky", "moves mines during play"),
        (10, "moves mines during play"),
        (7, "moves mines during play"),
        (5, "deals only fields that need no guess"),
        ("Classic NG", "deals only fields that need no guess"),
        ("UPK", "lets a player know more"),
        (999, "if it moves mines"),
    ],
)
def test_a_mode_that_changes_the_odds_is_named(run, write, lost, mode, caution):
    text = isinstance(mode, str)
    path = write("a.rawvf", lost.rawvf(Mode=mode)) if text else write("a.evf", lost.evf(mode=mode))
    assert caution in run("review", path).out
    ran = run("review", path, "--json")
    assert caution in ran.err
    assert caution in ran.records[0]["notes"][0]


def test_past_the_budget_it_says_so(run, write, lost):
    ran = run("review", write("a.rawvf", lost.rawvf()), "--budget", 1)
    assert ran.status == 1
    assert "it is not known whether (2, 0) was a guess" in ran.out
    assert "Try a larger --budget" in ran.err


def test_a_saved_game_of_tathams_has_moves_to_review(run, write):
    entries = {"GAME": "Mines", "PARAMS": "4x4n3", "DESC": "0,0,u0091", "MOVE": "O0,3"}
    lines = [f"{key:8}:{len(value)}:{value}" for key, value in entries.items()]
    write("a.sav", "\n".join(["SAVEFILE:41:Simon Tatham's Portable Puzzle Collection", *lines]))
    (record,) = run("review", "a.sav", "--json").records
    assert [click["kind"] for click in record["clicks"]] == ["first", "needless"]
    assert (record["outcome"], record["seconds"]) == ("unfinished", None)
