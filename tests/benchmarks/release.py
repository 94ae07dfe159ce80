"""Times this checkout beside an earlier commit, on the same fields, taking turns.

python -m tests.benchmarks.release [COMMIT] [--fields N] [--games N]
"""

import argparse
import io
import json
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.bench import Trial
from agent.game.minefield import PRESETS
from tests.support import toollib
from tests.support.fields import ROOT, STUDENTS

OWN_SETS = STUDENTS / "own-sets.py"

# It uses only the public API, so any release can run it.
PLAYER = """
import json, sys, time, agent
for line in sys.stdin:
    mines, start, options = json.loads(line)
    field = agent.Minefield.from_mines(16, 30, map(tuple, mines), tuple(start))
    began = time.process_time()
    won = agent.solve(field, **options).outcome == "solved"
    print(json.dumps([time.process_time() - began, won]), flush=True)
"""


def compare(players, fields, options):
    """Seconds and wins of each player. The first field only warms them up."""
    totals = [[0, 0] for _ in players]
    for number, field in enumerate(fields):
        for total, player in zip(totals, players):
            print(
                json.dumps([field.mine_squares, field.start, options]),
                file=player.stdin,
                flush=True,
            )
            seconds, won = json.loads(player.stdout.readline())
            if number:
                total[0], total[1] = total[0] + seconds, total[1] + won
    return totals


def race(earlier, fields, games):
    with ExitStack() as running:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        players = [
            running.enter_context(subprocess.Popen([sys.executable, "-c", PLAYER], cwd=at, **pipes))
            for at in (earlier, ROOT)
        ]
        no_guess = [toollib.no_guess_field(16, 30, 99, (8, 15)) for _ in range(fields + 1)]
        deals = map(Trial(PRESETS["expert"], "corner").deal, range(games + 1))
        print(f"{'':10}{'count':>7}{'then, ms':>10}{'now, ms':>10}{'speed-up':>10}{'won':>14}")
        for name, count, each, options in (
            ("no guess", fields, no_guess, {}),
            ("own-sets", fields, no_guess, {"rules": str(OWN_SETS)}),
            ("guessing", games, deals, {"guess": True}),
        ):
            if count:
                (then, won_then), (now, won) = compare(players, each, options)
                times = f"{1000 * then / count:10.2f}{1000 * now / count:10.2f}{then / now:10.2f}"
                print(f"{name:10}{count:7}{times}{f'{won_then}, {won}':>14}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="b623b4d", help="default: release 0.2")
    parser.add_argument("--fields", type=int, default=200, help="no-guess expert fields")
    parser.add_argument("--games", type=int, default=1000, help="expert games with guessing")
    args = parser.parse_args()
    archive = subprocess.check_output(["git", "archive", args.commit, "agent", "rules"], cwd=ROOT)
    with TemporaryDirectory() as earlier, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for file in filter(tarfile.TarInfo.isfile, files):
            Path(earlier, file.name).parent.mkdir(parents=True, exist_ok=True)
            Path(earlier, file.name).write_bytes(files.extractfile(file).read())
        race(earlier, args.fields, args.games)


if __name__ == "__main__":
    main()
