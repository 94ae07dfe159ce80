"""What the tests of bench share."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.support.fields import ROOT

SMALL = "bench", "--rows", 8, "--cols", 8, "--mines", 12, "--json"

FIRST_HIDDEN = """
def hidden(rows):
    return [(r, c) for r, row in enumerate(rows) for c, shown in enumerate(row) if shown == "H"]

def play(rows, mines):
    return hidden(rows)[0]
"""
NOTES_ITS_PROCESS = f"""{FIRST_HIDDEN}
import os
with open("pids", "a") as file:
    print(os.getpid(), file=file)
"""


def games(path):
    """Return the seed, the result and the guesses of each whole line of a journal."""
    records = map(json.loads, Path(path).read_text().split("\n")[:-1])
    return sorted((record["seed"], record["won"], record["guesses"]) for record in records)


def start(*arguments, folder=ROOT):
    line = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.Popen(
        line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def wait_for_games(path, process):
    while not (path.exists() and path.stat().st_size):
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def ends(pid):
    """Return whether the process has ended, or does so soon."""
    import psutil

    deadline = time.monotonic() + 20
    try:
        while psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass
    return True
