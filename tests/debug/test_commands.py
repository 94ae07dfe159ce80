"""The debugger on the command line."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from agent import Session, solve
from rules import BuiltinRules

# isort: split
import experta

from tests.support.fields import ROOT, case

ONE, SIX, CHAIN = (
    ROOT / "testcases" / f"{name}.mine" for name in ("1-subset", "6-combinations", "7-chain")
)
CLP = ROOT / "rules/minesweeper.clp"
BOTH = pytest.mark.parametrize("rules", [(), ("--rules", CLP)], ids=["python", "jess"])
MINE = """from rules import *
from experta import watch, unwatch
{}
class Mine(BuiltinRules):
    {}
"""


def at_start(action):
    return f"@Rule(MinefieldVariables(), salience=9)\n    def first(self):\n        {action}"


@BOTH
def test_replaying_a_trace_gives_the_facts_and_agenda_after_each_firing(run, rules):
    lines = run("solve", CHAIN, "--watch", "all", *rules).err.splitlines()
    facts, waiting, fired = set(), [], 0
    for line in lines:
        if firing := re.fullmatch(r"FIRE (\d+) (\S+) (.*)", line):
            shown = run("facts", CHAIN, "--agenda", "--after", fired, *rules).out
            assert facts == set(re.findall(r"^f-.*", shown, re.MULTILINE))
            assert sorted(waiting) == sorted(re.findall(r"^-\d+ +(.*)", shown, re.MULTILINE))
            waiting.remove(f"{firing[2]}: {firing[3]}")
            fired += 1
            assert int(firing[1]) == fired
        elif line[4:].startswith("Activation"):
            (waiting.append if line[0] == "=" else waiting.remove)(line[16:].replace(" :", ":"))
        else:
            (facts.add if line[1] == "=" else facts.remove)(line[5:])
    assert fired > 3


def test_only_what_is_asked_for_is_traced_and_json_stays_clean(run):
    ran = run("solve", ONE, "--json", "--watch", "rules", "--jobs", 2)
    assert ran.records[0]["outcome"] == "solved"
    assert [line[:6] for line in ran.err.splitlines()] == [f"FIRE {n}" for n in (1, 2, 3, 4)]
    assert run("facts", ONE, "--watch", "facts").err.count(" ==> f-") == 11
    assert "did you mean facts?" in run("solve", ONE, "--watch", "rules,fact").err


def test_expertas_own_watch_gives_the_same_trace_to_its_own_games_only(run, write):
    path = write("watch.py", MINE.format('watch("RULES", "FACTS", "ACTIVATIONS")', "pass"))
    trace = run("solve", ONE, "--watch", "all").err
    assert "(MineSquare" in trace and run("solve", ONE, "--rules", path).err == trace
    assert run("solve", ONE, "--rules", path, "--watch", "facts").err == trace
    assert run("solve", ONE).err == ""


def test_an_action_may_watch_and_unwatch(run, write):
    on = write("on.py", MINE.format("", at_start('watch("RULES")')))
    assert run("solve", ONE, "--rules", on).err.startswith("FIRE 2 ")
    off = write("off.py", MINE.format('watch("RULES")', at_start("unwatch()")))
    assert run("solve", ONE, ONE, "--rules", off).err == "FIRE 1 first f-1\n" * 2


def test_a_program_may_watch_the_rules_that_it_passes(capsys):
    experta.watch("RULES")
    try:
        solve(case(1), rules=BuiltinRules)
    finally:
        experta.watchers.RULES.setLevel(0)
    assert capsys.readouterr().err.count("FIRE") == 4


@BOTH
@pytest.mark.parametrize(
    ("arguments", "state", "words"),
    [
        (("all-safe", ONE, "--after", 0), "blocked", "The nearest miss is square"),
        (("all-safe", ONE), "blocked", "The game is solved. It has fired"),
        (("subset-safe", ONE, "--after", 0), "next", "fires next"),
        (
            ("combinations", ONE, "--after", 0),
            "outranked",
            "is -200 and this rule's is -500",
        ),
        (("combinations", ONE), "over", "the game is solved"),
        (("combinations", SIX, "--no-combinations"), "off", "but is switched off"),
        (("chain-start", SIX, "--no-combinations"), "fired", "has fired already"),
        (("subset-mines", CHAIN), "blocked", "The game is solved"),
    ],
)
def test_why_not_tells_the_cases_apart(run, rules, arguments, state, words):
    ran = run("why-not", *arguments, *rules, "--json")
    (answer,) = ran.records
    assert (ran.status, answer["rule"], answer["state"]) == (0, arguments[0], state)
    assert words in answer["why"] and answer["why"] in run("why-not", *arguments, *rules).out
    counts = [condition["matches"] for condition in answer["conditions"]]
    assert answer["blocked_by"] == (counts.index(0) if state == "blocked" else None)
    assert bool(answer["activations"]) == (state in ("next", "outranked", "over"))


def test_why_not_knows_of_a_halt_and_of_a_match_that_was_passed_over(run, write):
    halts = write("halts.py", MINE.format("", at_start("self.halt()")))
    assert "called halt" in run("why-not", "subset_safe", ONE, "--rules", halts).out
    late = "@Rule(MineSquare(id=1, status=UNKNOWN), salience=-999)\n    def late(self): pass"
    ran = run("why-not", "late", ONE, "--rules", write("late.py", MINE.format("", late)))
    assert "did match before firing 1, but was outranked by subset-safe" in ran.out


def test_why_not_takes_a_position_and_names_bad_input(run):
    ran = run("why-not", "all-mines", "-", "--square", "0,0", "--json", stdin="2x2x1\n1H\nHH\n")
    assert ran.records[0]["miss"]["squares"] == [[0, 0]]
    for arguments, cause in [
        (("alsafe", ONE), "did you mean all-safe?"),
        (("all-safe", ONE, "--square", "9,9"), "(9, 9)"),
    ]:
        ran = run("why-not", *arguments)
        assert ran.status == 2 and cause in ran.err


@BOTH
def test_the_profile_counts_what_the_game_did(run, rules):
    (record,) = run("solve", CHAIN, "--profile", "--json", *rules).records
    rows = record["profile"]["rules"]
    assert {row["rule"]: row["firings"] for row in rows if row["firings"]} == record["firings"]
    assert sum(row["moves"] for row in rows) == len(record["moves"])
    assert all(bool(row["seconds"]) == bool(row["firings"]) for row in rows)
    assert (
        0 < sum(row["seconds"] for row in rows) + record["profile"]["matching"] < record["seconds"]
    )
    twice = run("solve", CHAIN, CHAIN, "--profile", *rules).out
    assert re.search(rf"^all-mines +{2 * record['firings']['all-mines']} ", twice, re.MULTILINE)


def test_set_break_stops_solve_before_the_rule(run, write):
    path = write("break.clp", CLP.read_text(encoding="utf-8") + "(set-break all-safe)")
    ran = run("solve", CHAIN, "--rules", path, "--json")
    (record,) = ran.records
    assert ran.status == 1 and "breakpoint: all-safe is next" in record["reason"]
    assert record["firings"] and "all-safe" not in record["firings"]


@pytest.mark.parametrize("name", [7, "beginner-1"])
def test_a_run_stops_just_before_any_square_changes_and_then_goes_on_as_it_would_have(name):
    whole = Session(case(name))
    firings = list(whole.run())
    changed = [square for turn in whole.turns for square in turn.changes]
    for square in changed[:: len(changed) // 6]:
        session = Session(case(name))
        session.set_breakpoint(session.position.grid.pair(square))
        before = list(session.advance())
        assert square in whole.turns[len(before)].changes
        assert "about to change" in session.stop.cause and len(session.turns) == len(before)
        assert before + list(session.advance()) == firings and not session.stop


def test_a_rule_breakpoint_stops_before_each_of_its_firings():
    session, stops = Session(case(7)), []
    session.set_breakpoint("all-mines")
    while list(session.advance()) and session.stop:
        stops.append(len(session.turns) + 1)
    assert stops == [firing.step for firing in session.firings if firing.rule == "all-mines"] != []


def test_play_has_the_debugger(run):
    typed = "why-not all-safe 1 1\nwatch rules\nbreak all_mines\nengine on\nprofile\nunbreak\n"
    ran = run("play", ONE, stdin=typed + "unwatch\nbreak 0 9\nbreak 1 0\nwhy-not\nengine on\n")
    for said in ("square 5 at (1, 1)", "breakpoint: all-mines is next", "(shared)", "Solved."):
        assert said in ran.out
    assert re.findall("FIRE .", ran.err) == ["FIRE 1"] and ran.err.count("minesweeper: ") == 3


@pytest.mark.parametrize("command", [("solve", ONE), ("facts", ONE), ("why-not", "first", ONE)])
def test_a_command_warns_once_and_goes_on(run, write, command):
    path = write("twice.py", MINE.format("", at_start("pass") + "\n    " + at_start("pass")))
    ran = run(*command, "--rules", path, "--json")
    assert ran.status == 0 and ran.records and ran.err.count("line 9: warning: two rules") == 1


def test_the_moves_of_a_files_own_guess_rule_are_guesses(run, write):
    own = """@Rule(Remaining(), salience=SALIENCE["guess"])
    def guess(self):
        self.reveal_square(self.board.unknowns()[0], why="first")"""
    path = write("own-guess.py", MINE.format("", own))
    (record,) = run(
        "solve", "-", "--rules", path, "--guess", "--json", stdin="2x2x1\n1H\nHm"
    ).records
    assert (
        record["guesses"] == 2 and [move["certain"] for move in record["moves"][:2]] == [False] * 2
    )


@pytest.mark.parametrize("pause", [0, 0.8], ids=["before the bar", "under the bar"])
def test_brackets_that_a_rule_prints_on_a_terminal_stay_text(write, pause):
    pty = pytest.importorskip("pty")
    action = f"""import sys, time; time.sleep({pause}); print("[b]line[/i]", file=sys.stderr)
        print("[safe] start", end=" ", flush=True); print("[/safe]", end="", flush=True)"""
    path = write("markup.py", MINE.format("", at_start(action)))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "agent", "solve", "--rules", path, ONE]
    child = subprocess.Popen(command, stdout=theirs, stderr=theirs, cwd=ROOT)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # as the other end closes
        while more := terminal.read(4096):
            shown += more
    assert child.wait() == 0 and b"[safe] start [/safe]" in shown and b"[b]line[/i]" in shown
