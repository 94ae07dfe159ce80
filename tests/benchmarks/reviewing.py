"""Times the review of an expert game, from its `.rawvf`, against solving its field.

python -m tests.benchmarks.reviewing [COUNT]
"""

import sys
from random import Random

from agent import Session, new, solve
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.review import review
from tests.benchmarks.speed import timed
from tests.review.recorder import Recorder

FIRST_SEED = 1000


def careful(game, minefield, _):
    """Makes the rules' moves."""
    for firing in Session(minefield).run():
        game.click(*[square for square, mine in firing.verdicts.items() if not mine])


def by_rows(game, *_):
    """Sees the mines, and opens the first safe square in reading order."""
    while game.outcome == "unfinished":
        game.click(min(set(game.hidden()) - game.mines))


def reckless(game, _, random):
    """Sees the mines, and opens any safe square next to an open one."""
    while game.outcome == "unfinished":
        safe = sorted(set(game.hidden()) - game.mines)
        edge = [s for s in safe if any(other in game.shown for other in game.near(s))]
        game.click(random.choice(edge or safe))


def reviewed(data):
    return review(read(data, "game.rawvf", ReadOptions()).games[0]).to_json()


def main(count=20):
    fields = [new(16, 30, 99, seed=FIRST_SEED + n, no_guess=True) for n in range(count)]
    solve(fields[0])  # compile the rules first
    print(f"{'player':10}{'needless':>9}{'review ms':>11}{'solve ms':>10}{'ratio':>7}{'worst':>7}")
    for player in (careful, by_rows, reckless):
        needless, times = 0, []
        for seed, minefield in enumerate(fields):
            game = Recorder(16, 30, minefield.mine_ids).click(minefield.position.status.index(0))
            player(game, minefield, Random(seed))
            seconds, found = timed(reviewed, game.rawvf().encode())
            assert found["outcome"] == "won"
            needless += sum(click["kind"] == "needless" for click in found["clicks"])
            times.append((seconds, timed(solve, minefield)[0]))
        ours, solving = (1000 * sum(each) / count for each in zip(*times))
        worst = max(first / second for first, second in times)
        figures = f"{needless / count:9.1f}{ours:11.1f}{solving:10.1f}{ours / solving:7.1f}"
        print(f"{player.__name__:10}{figures}{worst:7.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
