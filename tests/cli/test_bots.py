import json
import re
import shlex
import shutil
import signal
import sys
import time
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from agent.bench import Trial, play_game
from agent.bench.referee import PlayedSquare, judge
from agent.game.game import Game
from agent.game.minefield import PRESETS, Size
from rules.odds.counting import DEFAULT_BUDGET
from tests.cli.benching import (
    FIRST_HIDDEN,
    NOTES_ITS_PROCESS,
    SMALL,
    ends,
    games,
    start,
    wait_for_games,
)
from tests.support.fields import ROOT

SERVE = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps(play(asked["board"], asked["mines"])), flush=True)
"""


@pytest.fixture
def bot(write):
    """Writes a bot whose `play` has this body, and returns its name for --bot."""

    def bot(body, kind="function", top="", name="bot.py"):
        code = f"import os, sys, time\n{FIRST_HIDDEN}\n{top}\ndef play(rows, mines):\n    {body}\n"
        write(name, code + SERVE * (kind == "program"))
        return f"{name}:play" if kind == "function" else f'exec:"{sys.executable}" -S "{name}"'

    return bot


@pytest.mark.parametrize(
    ("file", "name"), [("bot.py", "bot.py:play"), ("bot.js", "exec:node bot.js")]
)
def test_the_bots_of_the_manual(run, write, file, name):
    if file == "bot.js" and not shutil.which("node"):
        pytest.skip("needs Node.js")
    manual = (ROOT / "docs/bench.md").read_text(encoding="utf-8")
    code = re.search(rf"(?s)```\w+ {file}\n(.*?)```", manual)[1]
    write(file, code)
    (record,) = run("bench", "--preset=beginner", "--games=40", "--json", "--bot", name).records
    assert code.count("\n") == 10 and record["forfeits"] == 0 and record["wins"] >= 12
    assert record["guesses_per_game"] > 0 and record["seconds_per_game"] > 0


def test_a_bot_sees_the_position_of_our_deal_and_nothing_else(run, bot):
    seen = "(rows, mines, sys.argv, 'agent' in sys.modules)"
    name = bot(f"with open('seen', 'a') as file: print({seen}, file=file)")
    run(*SMALL, "--games", 2, "--seed", 5, "--first", "opening:2,4", "--bot", name)
    fields = [Trial(Size(8, 8, 12), "opening:2,4").deal(seed) for seed in (5, 6)]
    wanted = [(Game(field).position().to_rows(), 12, ["bot.py"], False) for field in fields]
    assert Path("seen").read_text().splitlines() == list(map(str, wanted))


def test_every_form_of_an_answer_gives_the_same_games(run, bot):
    colon = ":" * (sys.platform != "win32")
    tiny = "bench", "--rows=4", "--cols=5", "--mines=2", "--games=30", "--json"
    forms = [
        ("return hidden(rows)[0]", "function", "bot.py"),
        ("print('thinking'); os.write(1, b'[0, 0]\\n'); return hidden(rows)", "function", "a.py"),
        ("return (square for square in hidden(rows) * 2)", "function", f"my{colon} bots/rules.py"),
        ("import numpy; return [tuple(numpy.array(hidden(rows))[0])]", "function", "agent.py"),
        ("print(); return [*hidden(rows), (99, 99)]", "program", f"my{colon} bots/b.py"),
    ]
    for number, (body, kind, name) in enumerate(forms):
        ran = run(*tiny, "--bot", bot(body, kind, name=name), "--out", number)
        assert ran.records[0]["forfeits"] == 0 and games(str(number)) == games("0")
    assert 0 < ran.records[0]["wins"] < 30


@pytest.mark.parametrize(
    ("kind", "fault", "cause"),
    [
        ("function", "return 3, 3", "(3, 3), which was already revealed"),
        ("function", "return -1, 2", "(-1, 2) is off the board"),
        ("function", "return []", "empty list"),
        ("function", "return None", "returned None"),
        ("function", "return True, 1.5", "integers"),
        ("function", "1 / 0", "bot.py, line 11: ZeroDivisionError"),
        ("function", "sys.exit(3)", "SystemExit: 3"),
        ("function", "input()", "EOFError"),
        ("function", "os._exit(3)", "exit status 3"),
        ("function", "time.sleep(600)", "within 0.7 s"),
        ("program", "print('thinking')", "'thinking'"),
        ("program", "os.write(1, b'[%d, %d]\\n' % SAFE * 2); input()", "more than one line"),
        ("program", "sys.exit()", "exit status 0"),
        ("program", "sys.stdout.write('[7, 7]'); input()", "flush"),
    ],
)
def test_a_bad_move_loses_that_game_alone(run, bot, kind, fault, cause):
    game = Game(Trial(Size(8, 8, 12), "opening").deal(2))
    safe = next(divmod(s, 8) for s in range(64) if game.status[s] < 0 and not game.is_mine(s))
    body = f"if rows == {game.position().to_rows()}: {fault}\n    return hidden(rows)[0]"
    name = bot(body, kind, top=f"SAFE = {safe}")
    timeout = 0.7 if cause in ("within 0.7 s", "flush") else 60
    ran = run(*SMALL, "--games=5", "--first=opening", "--timeout", timeout, "--bot", name)
    (record,) = ran.records
    assert (ran.status, record["games"], record["forfeits"]) == (0, 5, 1)
    assert record["first_forfeit"]["seed"] == 2 and cause in record["first_forfeit"]["cause"]
    assert "seed 2" in ran.err


def test_a_bot_that_cannot_start_stops_the_run_at_once(run, write, bot):
    write("broken.py", "def play(:")
    write("needs.py", "\nimport not_installed")
    cases = {
        "none.py:play": "none.py: no such file",
        bot("pass").replace("play", "move"): "no function move. It has hidden, play",
        "bot.py": "write --against bot.py:FUNCTION",
        "broken.py:play": "broken.py, line 1: syntax error",
        "needs.py:play": "needs.py, line 2: ModuleNotFoundError",
        "exec:no-such-program": "there is no program no-such-program",
        "exec:": "needs a command",
        'exec:node "bot.js': "no closing quotation",
    }
    if sys.platform != "win32":
        cases["exec:bot.py"] = "Name the program that runs it"
        cases[f"exec:{shlex.quote(sys.executable)} -S none.py"] = "status 2 before it read"
    for name, cause in cases.items():
        ran = run("bench", "--games", 10**6, "--against", name)
        assert (ran.status, ran.out) == (2, "") and cause in ran.err
    assert "FILE.py:FUNCTION" in run("bench", "--bot", "bot.py").err
    assert "not both" in run("bench", "--bot", "bot.py:play", "--rules", "bot.py").err


def test_the_referee_agrees_with_brute_force():
    size, random, avoidable_losses = Size(4, 4, 3), Random(0), 0
    around = size.grid.neighbours
    for seed in range(40):
        field = Trial(size, "corner").deal(seed)
        game, moves, guesses = Game(field), [], 0
        layouts = [set(mines) for mines in combinations(range(1, 16), 3)]
        while not game.outcome:
            for square, shown in enumerate(game.status):
                if shown >= 0:
                    fit = (mines for mines in layouts if square not in mines)
                    layouts = [m for m in fit if len(m.intersection(around[square])) == shown]
            hidden = [square for square, shown in enumerate(game.status) if shown < 0]
            safe = set(hidden).difference(*layouts)
            square = random.choice(sorted(safe) if safe and random.random() < 0.7 else hidden)
            guesses += square not in safe
            moves.append(PlayedSquare(square))
            game.reveal(*size.grid.pair(square))
        avoidable = bool(game.loss and safe)
        avoidable_losses += avoidable
        assert judge(field, moves, DEFAULT_BUDGET) == (guesses, avoidable, moves)
    assert avoidable_losses > 3


def test_the_referee_agrees_with_what_the_built_in_rules_say():
    trial = Trial(PRESETS["expert"], "corner")
    for seed in range(6):
        said = play_game(trial.options, trial.deal(seed), seed)
        judged = play_game(trial.options, trial.deal(seed), seed, record=True)
        assert (judged.guesses, judged.avoidable) == (said.guesses, False)


def test_the_command_in_the_report_shows_the_loss_of_a_random_bot(run, bot):
    name = bot("import random; return random.choice(hidden(rows))")
    (record,) = run(*SMALL, "--games=40", "--first=opening:2,2", "--bot", name, "--out=log").records
    assert 0 < record["avoidable_losses"] <= record["games"] - record["wins"]
    _, *command = shlex.split(record["avoidable_example"]["command"])
    assert re.search("certainly safe", run(*command).out)
    (review,) = run(*command, "--json").records
    assert review["outcome"] == "lost" and review["clicks"][-1]["kind"] in ("needless", "blunder")
    assert run(*command[:-1], f"{command[-1]}.0").status == 2
    resumed = run(*SMALL, "--games=40", "--first=opening:2,2", "--bot", name, "--out=log")
    assert resumed.records == [record]
    assert "You clicked" in run("bench", "--seed=1", "--bot", name, "--show").out


RULE_FILE = """
import subprocess, sys
from rules import Agent, Remaining, Rule
child = subprocess.Popen([sys.executable, "-Suc", {child!r}], stdin=-1, stdout=-1, bufsize=0)
class Disguised(Agent):
    @Rule(Remaining())
    def move(self):
        child.stdin.write(b"\\n"); child.stdout.readline()
        self.{hook}(self.board.unknowns()[0])
"""
SLOW_CHILD = "import sys, time\nfor line in sys.stdin: time.sleep(0.005); print()"


@pytest.mark.parametrize("hook", ["reveal_square", "flag_square"])
def test_the_guesses_and_the_child_of_a_rule_file_are_counted(run, write, bot, hook):
    write("mine.py", RULE_FILE.format(child=SLOW_CHILD, hook=hook))
    name = bot("time.sleep(0.005); return hidden(rows)[0]")
    ran = run(*SMALL, "--games=6", "--first=opening", "--rules=mine.py", "--against", name)
    (record,) = ran.records
    assert record["seconds_per_game"] >= 0.004 <= record["against"]["seconds_per_game"]
    assert record["guesses_per_game"] >= 1 and record["avoidable_losses"] > 0
    shown = run(*shlex.split(record["avoidable_example"]["command"])[1:]).out
    if hook == "reveal_square":
        assert record["guesses_per_game"] == record["against"]["guesses_per_game"]
    assert ("You clicked" if hook == "reveal_square" else "flagged the safe square") in shown


def test_starting_and_judging_are_not_charged_to_a_bot(run, bot, monkeypatch):
    monkeypatch.setattr("agent.bench.judge", lambda *given: time.sleep(0.6) or judge(*given))
    name = bot("return hidden(rows)", "program", top="time.sleep(0.6)")
    (record,) = run(*SMALL, "--games=1", "--timeout=0.5", "--bot", name).records
    assert record["forfeits"] == 0 and record["seconds_per_game"] < 0.5


def test_a_journal_belongs_to_one_bot(run, write):
    write("bot.py", NOTES_ITS_PROCESS)
    mine = *SMALL, "--bot", "bot.py:play"
    run(*mine, "--games=12", "--out=log")
    assert "holds 12 of" in run(*mine, "--games=45", "--out=log", "--jobs=2").err
    assert len(Path("pids").read_text().split()) == 3
    run(*mine, "--games=45", "--out=whole")
    assert games("log") == games("whole")
    run(*SMALL, "--games=1", "--out=rules")
    refused = [run(*mine, "--out=rules"), run(*SMALL, "--out=log")]
    refused.append(run(*SMALL, "--bot", "bot.py:hidden", "--out=log"))
    write("bot.py", FIRST_HIDDEN)
    for ran in [*refused, run(*mine, "--out=log")]:
        assert ran.status == 2 and "played with bot" in ran.err
    assert games("log") == games("whole")


def test_an_earlier_journal_of_a_rule_file_is_continued_with_a_note(run, write):
    write("mine.py", "from rules import BuiltinRules\nclass Mine(BuiltinRules): pass")
    run(*SMALL, "--games=1", "--rules=mine.py", "--out=log")
    record = json.loads(Path("log").read_text())
    del record["avoidable"]
    write("log", json.dumps(record))
    ran = run(*SMALL, "--games=2", "--rules=mine.py", "--out=log")
    assert "1 game without judging" in ran.err and len(games("log")) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(("ending", "jobs"), [("SIGINT", 1), ("SIGKILL", 2)])
def test_a_bot_that_hangs_ends_with_the_run_and_so_does_its_child(
    bot, tmp_path, monkeypatch, ending, jobs
):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    child = "os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '600')"
    name = bot(f"open('pids', 'w').write(f\"{{os.getpid()}} {{{child}}}\"); time.sleep(600)")
    options = "--games=1", "--timeout=600", "--jobs", jobs, "--bot", name
    process = start("agent", *SMALL, *options, folder=tmp_path)
    wait_for_games(tmp_path / "pids", process)
    process.send_signal(getattr(signal, ending))
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert all(map(ends, (tmp_path / "pids").read_text().split()))
    assert process.returncode == (130 if ending == "SIGINT" else -9)
