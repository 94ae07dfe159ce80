"""Times `check`: on a class against one of its submissions, or beside another version.

python -m tests.benchmarks.marking [SUBMISSIONS]     # wants two idle cores
python -m tests.benchmarks.marking --beside DIR      # DIR is a checkout of the other version
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from tests.check.students import BASIC, COMPLETE, LUCK, ONE_NUMBER, python, rule_file
from tests.support.fields import CLP, ROOT

STUDENTS = "three-rules.py own-sets.py own-sets.clp packing.py blame.clp blame-group.clp"
FILES = {
    "empty.py": python(),
    "one-number.py": BASIC,
    "lucky.py": python(ONE_NUMBER, LUCK),
    "shipped.py": python(base="BuiltinRules"),
    "shipped.clp": CLP.read_text(),
    **{name: rule_file(name) for name in STUDENTS.split()},
}


def timed(arguments, checkout=ROOT):
    """Seconds on the clock, and of processor time in all its processes."""
    command = [sys.executable, "-m", "agent", "check", *map(str, arguments)]
    clock, before = perf_counter(), os.times()
    ran = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    assert ran.returncode in (0, 1) and "points" in ran.stdout, ran.stderr
    return perf_counter() - clock, sum(os.times()[2:4]) - sum(before[2:4])


def marked(submissions):
    with TemporaryDirectory() as directory:
        Path(directory, "class").mkdir()
        for number in range(submissions):
            Path(directory, "class", f"{number}.clp").write_text(COMPLETE)
        saving = ["--csv", f"{directory}/marks.csv", "--reports", f"{directory}/feedback"]
        return timed([f"{directory}/class", "--jobs", "2", *saving])


def a_class(submissions):
    one, many = min(marked(1) for _ in range(3 if submissions > 2 else 1)), marked(submissions)
    print("submissions    clock  processor")
    for number, (clock, processor) in ((1, one), (submissions, many)):
        print(f"{number:>11} {clock:>6.1f} s {processor:>8.1f} s")
    print(f"      ratio {many[0] / one[0]:>6.1f}   {many[1] / (one[1] or 1):>8.1f}")


def beside(other, rounds):
    """The least processor time of each version, on one core, taking turns."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(f"{'':16}{'then, s':>9}{'now, s':>9}{'ratio':>9}")
    with TemporaryDirectory() as directory:
        for name, text in FILES.items():
            (path := Path(directory, name)).write_text(text)
            times = [[timed([path], at)[1] for at in (other, ROOT)] for _ in range(rounds)]
            then, now = map(min, zip(*times))
            print(f"{name:16}{then:9.2f}{now:9.2f}{now / then:9.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("submissions", nargs="?", type=int, default=30)
    parser.add_argument("--beside", metavar="DIR", help="make it with `git worktree add`")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each file, with --beside")
    args = parser.parse_args()
    if args.beside:
        beside(args.beside, args.rounds)
    else:
        a_class(args.submissions)


if __name__ == "__main__":
    main()
