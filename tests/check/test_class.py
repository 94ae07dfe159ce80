"""The command, as a teacher uses it."""

import csv
import json
import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

from agent import new, save
from tests.check.students import (
    BASIC,
    BORROWS,
    CLASS,
    ODD_NAME,
    ONE_NUMBER,
    PYTHON_HELPERS,
    python,
    zipped,
)
from tests.support.fields import ROOT

pytestmark = pytest.mark.usefixtures("quick")
CASES = ROOT / "testcases"
ONE = "--fields", CASES / "1-subset.mine"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.links = "", set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [unquote(value) for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def rows_of(path):
    assert Path(path).read_bytes().startswith(b"\xef\xbb\xbffile,")
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_class_is_ranked_as_a_teacher_would_and_each_is_told_the_next_step(run, write):
    for name, content in CLASS.items():
        write(f"class/{name}", content)
    Path("exam").mkdir()
    for seed, needs in enumerate(["one-number", "one-number", "subset", "intersection"]):
        save(new(9, 9, 14, seed=seed, needs=needs), f"exam/{seed}.mine")
    saving = "--csv", "marks.csv", "--reports", "feedback"
    ran = run("check", "class", "--fields", "exam", *saving, "--jobs", 2)
    assert ran.status == 2 and len(ran.out.splitlines()) == len(CLASS)

    expected = {
        "Zoë Complete (11)": "Learn combinations",
        "slow": "Make the rules faster",
        "subsets": "Learn intersection",
        "basic": "Learn subset",
        "lucky": "Fix the unsound rule hope",
        "borrowing": "Stop borrowing, and learn one-number",
        "broken": "Fix the error that stops the file",
        "misnamed": "Hand it in as a .clp or .py file",
        f"'{ODD_NAME}": "Hand in your rules",
    }
    rows = {row["student"]: row for row in rows_of("marks.csv")}
    assert {student: row["next"] for student, row in rows.items()} == expected
    complete, slow, subsets, basic, lucky, *rest = (float(rows[s]["points"]) for s in expected)
    assert complete > max(slow, subsets) and min(slow, subsets) > basic > lucky > max(rest) == 0
    assert (rows["borrowing"]["solved"], rows["lucky"]["sound"]) == ("4", "false")
    assert {row["write-up"] for row in rows.values()} == {""}

    index = Page(Path("feedback/index.html"))
    pages = {name: Page(Path("feedback", name)) for name in index.links if ".html" in name}
    assert len(pages) == len(CLASS) and index.links[0].startswith("Zoë-Complete")
    assert Path("feedback", index.links[1]).read_text("utf-8-sig") == "How it works."
    assert "subsets and shipped: " in index.text and "(defrule subset-safe" in index.text
    assert rows["Zoë Complete (11)"]["id"] == "11" and "shipped" in rows["slow"]["similar"]
    assert not any("similar" in page.text.lower() for page in pages.values())
    assert ODD_NAME in index.text and "img" not in index.tags
    assert not any(page.links or page.tags & {"img", "script"} for page in pages.values())
    for student in ("slow", "basic", "lucky"):
        assert f"Next step: {expected[student]}" in pages[f"{student}.html"].text
    assert "Rule hope reveals the mine" in pages["lucky.html"].text
    assert "rename it to minesweeper.clp" in pages["misnamed.html"].text


def test_a_download_fills_the_gradebook(run, write):
    write("all.zip", zipped({"kingada_11_5_a.py": BASIC, "libo_22_6_essay.pdf": ""}))
    rows = "Student,ID,Lab (9)\r\nAda,11,{}\r\nBo,22,{}\r\nCy,33,\r\n"
    write("in.csv", rows.format("", ""))
    saving = "--gradebook", "in.csv", "--column", "Lab", "--csv", "out.csv"
    ran = run("check", "all.zip", *ONE, *saving, "--json")
    assert [(each["student"], each["id"], each["similar"]) for each in ran.records] == [
        ("kingada", "11", []),
        ("libo", "22", []),
    ]
    assert Path("out.csv").read_bytes().decode() == rows.format(5, 0)
    assert "Cy (33) is in in.csv, but has no submission" in ran.err and "0 points: libo" in ran.err


@pytest.mark.parametrize(("name", "points"), [("a.py", [5, 0, 0]), ("a.pdf", [0, 0, 0])])
def test_gradescope_gets_the_results_of_one_student(run, write, name, points):
    write(f"submission/{name}", BASIC)
    write("submission/notes/README.md", "")
    run("check", "submission", *ONE, "--gradescope", "results/results.json")
    results = json.loads(Path("results/results.json").read_text())
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == list(
        zip(points, [5, 5, 10])
    )
    assert results["score"] == sum(points) and "Next step: " in results["output"]


def test_a_borrowed_win_is_solved_but_earns_points_only_if_allowed(run, write):
    write("go.clp", BORROWS)
    write("strict.toml", "[tests]\nonly_where_needed = true")
    fields = "--fields", CASES / "1-subset.mine", "--fields", CASES / "6-combinations.mine"
    allow = "--allow", "combinations"
    plain, allowed, strict = (
        run("check", "go.clp", "--json", *fields, *flags).records[0]
        for flags in ((), allow, (*allow, "--scheme", "strict.toml"))
    )
    assert plain["borrows"] == allowed["borrows"] == ["try-all-combinations"]
    assert (plain["solved"], plain["total"], plain["points"]["total"]) == (2, 2, 0)
    assert (plain["next"], strict["next"]) == ("Stop borrowing, and learn one-number",) * 2
    assert "borrowing" not in allowed["next"]
    assert set(plain["helpers"].values()) == {"supplied"}
    assert (allowed["points"]["tests"], strict["points"]["tests"]) == (10, 5)
    assert [(Path(each["file"]).name, each["earned"]) for each in strict["fields"]] == [
        ("1-subset.mine", False),
        ("6-combinations.mine", True),
    ]


def test_a_basic_file_is_shown_a_position_that_needs_the_next_technique(run, write):
    (record,) = run("check", write("a.py", BASIC), "--json", *ONE).records
    assert record["techniques"]["one-number"] == [6, 6] and record["techniques"]["subset"] == [0, 6]
    assert record["missed"]["rule"].startswith("subset") and record["borrows"] == []


@pytest.mark.skipif(os.name == "nt", reason="Windows does not count a process's waits")
def test_sleeping_counts_as_time(run, write):
    nap = "    @Rule(MinefieldVariables(mine_width=30), salience=9)\n    def nap(self):\n"
    write("a.py", python(PYTHON_HELPERS, ONE_NUMBER, nap, "        __import__('time').sleep(0.3)"))
    (record,) = run("check", "a.py", "--json", "--fields", CASES / "expert-1.mine").records
    assert record["fields"][0]["seconds"] >= 0.3


@pytest.mark.parametrize("language", ["clp", "py"])
def test_an_untouched_skeleton_runs_and_earns_nothing(run, write, language):
    path = write(f"s.{language}", run("check", "--skeleton", language).out)
    ran = run("check", path, "--json")
    assert (ran.status, ran.records[0]["points"]["total"]) == (0, 0)
    assert all(warning in ran.err for warning in ran.records[0]["warnings"])
    assert language == "py" or "is empty" in ran.records[0]["warnings"][0]


def test_two_candidates_each_have_their_line_but_share_one_row(run, write):
    write("class/ann/new.py", BASIC)
    write("class/ann/old.clp", "(defrule old =>)")
    ran = run("check", "class", "--json", "--csv", "class/marks.csv", *ONE)
    assert (ran.status, [each["file"] for each in ran.records]) == (
        0,
        ["ann/new.py", "ann/old.clp"],
    )
    (row,) = rows_of("class/marks.csv")
    assert "2 rule files" in row["problem"] and row["problem"] in ran.err


def test_a_field_that_needs_a_guess_or_no_move_carries_no_points(run, write):
    write("exam/easy.mine", "3x1x1\n1mH")
    write("exam/guess.mine", "2x2x1\nmH\n11")
    write("exam/open.mine", "2x1x0\nHH")
    write("exam/sure.mine", "2x1x1\n1m")
    ran = run("check", write("a.py", BASIC), "--json", "--fields", "exam")
    assert "guess.mine carries no points" in ran.err and "open.mine carries no points" in ran.err
    assert (ran.records[0]["total"], ran.records[0]["points"]["tests"]) == (4, 5)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--csv", "kept"], "--force"),
        (["--reports", "."], "--force"),
        (["--reports", "kept"], "cannot use it as a directory"),
        (["--csv", "."], "the name of a file"),
        (["--fields", "missing"], "no such file"),
        (["--fields", "position.mine"], "cannot be played"),
        (["--gradebook", "kept"], "needs --column"),
        (["--column", "Lab"], "needs --gradebook"),
        (["--gradescope", "kept"], "--force"),
        (["--allow", "guess"], "invalid choice"),
    ],
)
def test_a_mistake_stops_it_before_any_file_runs(run, write, flags, said):
    kept = [write(name, "mine") for name in ("kept", "a.html")]
    write("position.mine", "2x2x1\nHH\n11")
    ran = run("check", write("a.py", "open('ran', 'w')"), *flags)
    assert (ran.status, ran.out) == (2, "") and said in ran.err
    assert not Path("ran").exists() and {file.read_text() for file in kept} == {"mine"}


def test_with_course_a_game_is_won_without_its_flags(run, write):
    write("f.mine", "4x1x2\nM1Hm")
    safe = ONE_NUMBER.partition("\n\n")[0]
    command = "check", write("a.py", python(safe)), "--json", "--fields", "f.mine"
    assert [run(*command, *flag).records[0]["solved"] for flag in ([], ["--course"])] == [0, 1]
