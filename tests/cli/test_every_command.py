"""What all commands share: the help, full or closed streams, and Ctrl-C during start-up."""

import os
import shlex
import signal
import subprocess
import sys

import pytest

from agent.cli import build_parser
from tests.support.fields import ROOT, case_path

FIELD = str(case_path(1))
COMMANDS = {
    "solve": [FIELD],
    "facts": [FIELD],
    "why-not": ["all-safe", FIELD],
    "play": [FIELD],
    "analyse": [FIELD],
    "review": ["game.rawvf"],
    "new": [],
    "convert": [FIELD, "-"],
    "bench": ["--preset", "beginner", "--games", "1"],
    "kit": ["--help"],
    "check": ["--skeleton", "py"],
    "serve": ["--no-browser", "--port", "0", "--keep", "kept"],
    "site": ["public"],
    "menu": [],
    "--help": [],
}
FULL = "minesweeper: the command could not finish: No space left on device\n"
needs_shell = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")


@pytest.fixture
def python(tmp_path):
    """Runs Python with buffered output, as users do, and with the shell's `redirection`."""

    def python(*arguments, redirection=""):
        environment = {**os.environ, "PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
        environment.pop("PYTHONUNBUFFERED", None)
        line = [sys.executable, *arguments]
        if redirection:
            line = ["sh", "-c", f"exec {shlex.join(line)} {redirection}"]
        settings = {"cwd": tmp_path, "env": environment, "input": "", "timeout": 60}
        done = subprocess.run(line, capture_output=True, text=True, **settings)
        return done.returncode, done.stdout, done.stderr

    return python


def test_the_table_above_has_every_command():
    names = build_parser()._subparsers._group_actions[0].choices
    assert {*names, "--help"} == {*COMMANDS, "analyze"}


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "--help"])
def test_the_help_leads_with_examples_that_parse(run, command):
    usage, _, examples, *groups = run(command, "--help").out.split("\n\n")
    assert "\n" not in usage
    heading, *lines = examples.splitlines()
    assert heading == "examples:" and lines
    for line in lines:
        words = shlex.split(line.partition(" > ")[0], comments=True)
        assert words[0] == "minesweeper"
        build_parser().parse_args(words[1:])
    for group in groups:
        if "\n  --symbols" in group or "\n  --format" in group:
            assert group is groups[-1] and group.startswith("flags for ambiguous files:")


def test_a_wrong_flag_is_named_and_points_to_the_help(run):
    ran = run("new", "--rows", "x")
    assert ran.status == 2 and "--rows: 'x' is not" in ran.err
    assert ran.err.endswith("For help, run: minesweeper new --help\n")


@needs_shell
@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "serve"])
def test_a_full_disk_gives_one_line(run, write, monkeypatch, command):
    write("game.rawvf", "Width: 4\nHeight: 2\nMines: 2\nBoard:\n*000\n000*\n0.1 lr (20 3)\n")
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert run(command, *COMMANDS[command]) == (2, "", FULL)


@needs_shell
@pytest.mark.parametrize("command", ["new", "serve"])
def test_a_full_disk_gives_nothing_more_as_python_exits(python, command):
    done = python("-m", "agent", command, *COMMANDS[command], redirection=">/dev/full")
    assert done == (2, "", FULL)


@needs_shell
@pytest.mark.parametrize(
    ("arguments", "redirection", "status", "said"),
    [
        (["solve", FIELD], ">&-", 2, "standard output is closed"),
        (["convert", FIELD, "-"], ">&-", 2, "standard output is closed"),
        (["convert", FIELD, "copy.mine"], "<&- >&-", 0, ""),
        (["solve", "-"], "<&-", 2, "standard input is closed"),
        (["play"], "<&-", 2, "standard input is closed"),
        (["solve", "missing.mine", "--json"], "2>&-", 2, ""),
        (["solve", "missing.mine"], "2>/dev/full", 2, ""),
        (["solve", FIELD, FIELD, "--jobs", "2"], "<&- 2>&-", 0, ""),
    ],
)
def test_a_closed_stream_matters_only_if_it_is_needed(python, arguments, redirection, status, said):
    code, out, err = python("-m", "agent", *arguments, redirection=redirection)
    assert code == status
    assert said in err and err.count("\n") == bool(said)
    assert "minesweeper:" not in out


CTRL_C_WHILE_IMPORTING = """
import signal, sys

class Finder:
    def find_spec(self, name, path, target=None):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Finder())
"""


@pytest.mark.parametrize("module", ["experta", "agent.cli"])
@pytest.mark.parametrize("way", [["-m", "agent"], ["bin/minesweeper"]])
def test_ctrl_c_during_start_up_gives_one_line(python, write, way, module):
    write("sitecustomize.py", CTRL_C_WHILE_IMPORTING.format(module=module))
    write("bin/minesweeper", "from agent.cli import main\nraise SystemExit(main())")
    assert python(*way, "solve") == (130, "", "minesweeper: interrupted\n")


@pytest.mark.parametrize("way", [["-m", "minesweeper"], ["minesweeper.py"]])
def test_a_program_that_imports_agent_keeps_its_own_ctrl_c(python, write, way):
    write("minesweeper.py", "import agent, experta, signal\nprint(signal.getsignal(2))")
    assert python(*way) == (0, f"{signal.default_int_handler}\n", "")
