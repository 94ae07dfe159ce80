"""Times `new --preset expert --no-guess` against ms-toollib's `laymine_solvable`, and puzzles.

python -m tests.benchmarks.making [COUNT]
"""

import sys
from functools import partial
from statistics import median

import ms_toollib

from agent import new
from agent.play.puzzles import puzzle, puzzle_names
from tests.benchmarks.speed import timed
from tests.support import toollib

START = (8, 15)


def main(count=100):
    ours = theirs = accepted = 0
    for seed in range(count):
        seconds, field = timed(partial(new, 16, 30, 99, seed=seed, no_guess=True))
        ours += seconds
        theirs += timed(ms_toollib.laymine_solvable, 16, 30, 99, *START, 1_000_000)[0]
        accepted += toollib.is_solvable(field, START)
    print(f"is_solvable accepts {accepted} of {count}")
    print(f"new {1000 * ours / count:.1f} ms, laymine_solvable {1000 * theirs / count:.1f} ms")
    print(f"ratio {ours / theirs:.1f}")
    for name in puzzle_names() if count >= 5 else ():
        seconds = [timed(puzzle, name, 1000 + seed)[0] for seed in range(count // 5)]
        print(
            f"{name:14} median {1000 * median(seconds):4.0f} ms, worst {1000 * max(seconds):4.0f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
