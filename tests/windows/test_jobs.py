"""The main jobs, each in a process of its own, and what Windows does in its own way."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from tests.support.fields import ROOT, case_path

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="these tests are for Windows")
JESS = ROOT / "rules/minesweeper.clp"
STUCK_IN_C = """import os
from rules import *
class Mine(Agent):
    @Rule(Remaining())
    def stuck(self):
        with open("stuck.pid", "w") as file:
            print(os.getpid(), file=file)
        sum(range(10**15))
"""


@pytest.fixture
def start(tmp_path):
    started, pipes = [], dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def start(*arguments):
        line = [sys.executable, "-m", "agent", *map(str, arguments)]
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        started.append(subprocess.Popen(line, cwd=tmp_path, env=environment, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def records(process):
    out, err = process.communicate(timeout=200)
    assert process.returncode == 0, err
    return [json.loads(line) for line in out.splitlines()]


def wait_for(condition):
    end = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("flags", [[], ["--rules", JESS], ["--jobs", 2]])
def test_solve(start, write, flags):
    for number in (1, 6):
        write(f"zoë {number}.mine", case_path(number).read_bytes())
    found = records(start("solve", "*.mine", "--json", *flags))
    assert [(each["file"], each["outcome"]) for each in found] == [
        ("zoë 1.mine", "solved"),
        ("zoë 6.mine", "solved"),
    ]


def test_bench_in_two_processes_plays_the_same_games(start):
    line = "bench", "--preset", "beginner", "--games", 60, "--json"
    (one,), (two,) = records(start(*line)), records(start(*line, "--jobs", 2))
    assert one["wins"] == two["wins"] > 40


def test_check_marks_a_class(start, write, tmp_path):
    write("class/zoë.clp", JESS.read_bytes())
    write("class/ada.py", "def (")
    out, err = start("check", "class", "--csv", "marks.csv", "--reports", "pages").communicate()
    assert "zoë" in out and "ada" in out and "Traceback" not in err
    assert len((tmp_path / "marks.csv").read_text("utf-8").splitlines()) == 3
    assert len(list(tmp_path.glob("pages/*.html"))) == 3


def test_a_rule_stuck_in_c_ends_with_stop_and_with_its_server(start, write, tmp_path):
    write("stuck.py", STUCK_IN_C)
    flags = "--no-browser", "--port", 0, "--keep", "kept", "--rules", "stuck.py"
    server, note = start("serve", case_path(1), *flags), tmp_path / "stuck.pid"
    games = re.search(r"http\S+", server.stdout.readline())[0] + "api/games"

    def post(url):
        try:
            return build_opener(ProxyHandler({})).open(Request(url, b""), timeout=120).read()
        except HTTPError as refusal:
            return refusal.read()

    def get_stuck():
        note.write_text("")
        step = pool.submit(post, f"{game}/step")
        wait_for(note.read_text)
        return step, int(note.read_text())

    game = f"{games}/{json.loads(post(games))['key']}"
    with ThreadPoolExecutor() as pool:
        step, pid = get_stuck()
        post(f"{game}/stop")
        assert b"in rule stuck: stopped" in step.result()
        wait_for(lambda: not is_running(pid))
        _, pid = get_stuck()
        assert is_running(pid)
        # A virtual environment's python.exe is a launcher, whose own end would end every child.
        launched = sys.prefix != sys.base_prefix
        (python,) = psutil.Process(server.pid).children() if launched else [server]
        python.kill()
        wait_for(lambda: not is_running(pid))


def test_a_closed_pipe_ends_the_command_quietly(start):
    process = start("new", "--count", 100_000)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def test_a_busy_port_is_named(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = start("serve", "--no-browser", "--keep", "kept", "--port", taken.getsockname()[1])
        assert "address already in use" in process.communicate(timeout=120)[1]
