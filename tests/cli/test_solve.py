import os
import subprocess
import sys

import pytest

from tests.support.fields import CLP, ROOT, case_path

FIFTY_FIFTY = "2x2x1\nmH\n11\n"


def test_with_no_path_it_solves_the_bundled_cases(run):
    ran, names = run("solve"), sorted(path.name for path in (ROOT / "testcases").iterdir())
    assert (ran.status, ran.err) == (0, "")
    assert [line.split()[0] for line in ran.out.splitlines() if ".mine" in line] == names
    assert f"Solved {len(names)} of {len(names)}" in ran.out and "Opened (0, 0)" in ran.out


def test_json_follows_the_contract(run):
    (record,) = run("solve", "-", "--json", stdin=case_path(1).read_text()).records
    assert record.pop("seconds") > 0
    first, *_ = moves = record.pop("moves")
    assert record == {
        **{"file": "-", "outcome": "solved", "rows": 2, "cols": 4, "mines": 2, "guesses": 0},
        **{"start": None, "board": ["F11F", "1111"], "reason": None},
        "firings": {"subset-safe": 1, "all-mines": 2, "all-safe": 1},
    }
    assert "(1, 3)" in first["why"] and "(1, 2)" in first.pop("why")
    assert first.pop("proof")["numbers"] == [[1, 3], [1, 2]]
    assert first == dict(step=1, action="reveal", row=0, col=1, rule="subset-safe", certain=True)  # noqa: C408
    assert [move["step"] for move in moves] == [1, 2, 3, 4]


def test_a_stall_says_which_flag_goes_on(run, write):
    ran = run("solve", case_path(6), "--no-combinations")
    assert ran.status == 1 and "leave out --no-combinations" in ran.out
    ran = run("solve", write("a.mine", FIFTY_FIFTY))
    assert ran.status == 1 and "add --guess" in ran.out
    (record,) = run("solve", "a.mine", "--guess", "--json").records
    assert (record["outcome"], record["guesses"]) == ("lost", 1)


def test_with_the_engine_off_facts_are_asserted_and_nothing_moves(run):
    ran = run("solve", case_path(1), "--engine", "off", "--facts", "--json")
    (record,) = ran.records
    assert (ran.status, record["firings"], record["board"]) == (1, {}, ["HHHH", "1111"])
    assert sum(fact["template"] == "MineSquare" for fact in record["facts"]) == 8
    assert "f-7  (MineSquare (id 5)" in run("solve", case_path(1), "--engine=off", "--facts").out


def test_explain_draws_each_step(run):
    out = run("solve", case_path(4), "--explain").out
    assert "1. intersection: The 3 at (1, 1)" in out
    assert "A allows at most 3 mines in a. B needs 4, so its last square is a mine." in out
    assert "B:4" in out and "[3]" in out


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_files_are_reported_and_the_rest_still_run(run, write, jobs):
    write("d/a.mine", "4x2x2\nmHHm\n111\n")
    write("d/b/two.txt", "1 2\n*.\n1 3\n*..\n0 0\n")
    write("d/c.mine", "3x1x1\n1mF\n")
    write("d/d.mine", "2x1x1\n1H\n")
    write("d/README.md", "notes")
    write("d/.hidden", b"\0")
    ran = run("solve", "d", "gone.mine", "--json", "--jobs", jobs)
    assert ran.status == 2
    assert [(record["file"], record["outcome"]) for record in ran.records] == [
        *[("a.mine", "error"), ("b/two.txt#1", "solved"), ("b/two.txt#2", "solved")],
        *[("c.mine", "error"), ("d.mine", "error"), ("gone.mine", "error")],
    ]
    assert ran.records[0].keys() == {"file", "outcome", "error"}
    for cause in ("a.mine, line 3", "--ignore-flags", "`analyse`", "gone.mine: no such file"):
        assert cause in ran.err
    assert run("solve", "d/c.mine", "--ignore-flags").status == 0


def test_start_rules_and_matcher_are_passed_on(run):
    (record,) = run("solve", "9x9:4,4,mb071b49fbd1cb6a0d5868", "--start", "0,8", "--json").records
    assert record["start"] == [0, 8]
    assert run("solve", "--rules", CLP, "--jobs", 2).status == 0
    assert run("solve", case_path(6), "--matcher", "stock").status == 0


def test_what_rules_print_stays_out_of_the_json(run, write):
    write("loud.clp", '(defrule loud (Remaining) => (printout t "hello" crlf))')
    ran = run("solve", case_path(1), "--rules", "loud.clp", "--json")
    assert ran.records[0]["firings"] == {"loud": 1} and ran.err == "hello\n"


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["solve", "--jobs", "0"],
        ["solve", "--start", "x"],
        ["solve", "--rules", "gone.py"],
        ["solve", "."],
    ],
)
def test_bad_usage_is_status_2(run, arguments):
    ran = run(*arguments)
    assert ran.status == 2 and ran.err


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids this name")
def test_a_files_name_stays_text(run, write):
    write("d/[red]\x1b[2J.mine", FIFTY_FIFTY)
    assert "[red]\\x1b[2J.mine" in run("solve", "d").out


def on_a_terminal(*arguments, **environment):
    ours, theirs = os.openpty()
    line = [sys.executable, "-m", "agent", *arguments]
    environment = {"TERM": "xterm", **environment}
    with subprocess.Popen(line, cwd=ROOT, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        seen = b""
        try:
            while chunk := os.read(ours, 65536):
                seen += chunk
        except OSError:  # how Linux ends a terminal
            pass
    os.close(ours)
    return seen.decode()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_colour_and_a_progress_bar_appear_only_on_a_terminal(run, write):
    assert "\x1b[32msolved" in on_a_terminal("solve", case_path(1))
    assert "\x1b[32m" not in on_a_terminal("solve", case_path(1), NO_COLOR="1")
    slow = "import rules, time\nclass Slow(rules.BuiltinRules):\n def __init__(self):\n"
    arguments = "solve", "--rules", write("slow.py", f"{slow}  time.sleep(1); super().__init__()")
    long_run = on_a_terminal(*arguments, case_path(1), case_path(2))
    assert "Solving" in long_run and "Solved 2 of 2" in long_run
    piped = run(*arguments, case_path(1))
    assert "\x1b" not in piped.out and piped.err == ""
