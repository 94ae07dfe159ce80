"""Times the review of expert games, and checks whom it blames and what it tells them to practise.

python -m tests.benchmarks.reviewing [COUNT]
"""

import sys
from random import Random
from statistics import median

from agent import analyse, new, solve
from agent.review.plan import Plan
from tests.benchmarks.speed import timed
from tests.review.players import begun, blind_game, own_game, reviewed

FIRST_SEED = 1000


def by_rows(seed):
    """Sees the mines, and opens the first safe square in reading order."""
    game = begun(new(16, 30, 99, seed=seed))
    while game.outcome == "unfinished":
        game.click(min(set(game.hidden()) - game.mines))
    return game


def reckless(seed):
    """Sees the mines, and opens any safe square next to an open one."""
    game, random = begun(new(16, 30, 99, seed=seed)), Random(seed)
    while game.outcome == "unfinished":
        safe = sorted(set(game.hidden()) - game.mines)
        edge = [s for s in safe if any(other in game.shown for other in game.near(s))]
        game.click(random.choice(edge or safe))
    return game


def in_full(game):
    (found := reviewed(game)).to_json()
    return found


def times(count):
    """The agent plays five times as many games as the others."""
    solve(new(9, 9, 10, seed=0), guess=True)  # compile the rules first
    print(f"{'player':10}{'games':>6}{'guesses':>9}{'faults':>8}{'median ms':>11}{'worst ms':>10}")
    for player, games in ((own_game, 5 * count), (by_rows, count), (reckless, count)):
        seconds, found = zip(*(timed(in_full, player(FIRST_SEED + n)) for n in range(games)))
        guesses = [click for each in found for click in each.clicks if click.verdict]
        faults = [click for click in guesses if click.fault]
        for click in faults if player is own_game else ():
            position = click.view.position
            assert analyse(position).best != position.grid.pair(click.square)
        figures = f"{1000 * median(seconds):11.0f}{1000 * max(seconds):10.0f}"
        print(f"{player.__name__:10}{games:6}{len(guesses):9}{len(faults):8}{figures}")


def plans(count, patterns=("1-1", "1-2", "hole", "triangle", "1-2-1", "1-2-2-1")):
    for pattern in patterns:
        plan = Plan()
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            plan.add(reviewed(blind_game(pattern, seed)))
        print(f"never sees {pattern:8} is told: {' '.join(plan.advice()[:2])}")


def main(count=20):
    times(count)
    plans(count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
