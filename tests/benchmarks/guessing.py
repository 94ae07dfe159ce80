"""What each guessing idea adds: expert games on the same deals, with one more idea each time.

python -m tests.benchmarks.guessing [GAMES [JOBS]]
"""

import sys
from functools import cache, partial
from statistics import mean, stdev

from agent.bench import Trial, play_game
from agent.engine.options import Options
from agent.game.minefield import PRESETS
from agent.workers import map_in_order
from rules import SALIENCE, BuiltinRules, Remaining, Rule
from rules.kit.layouts import count_layouts
from rules.odds.guesser import Policy, choose

IDEAS = Policy._fields[:4]
STAGES = ["the safest square", *(f"+ {idea}" for idea in IDEAS)]


@cache
def setup_with(stage):
    ideas = Policy(*(index < stage for index in range(len(IDEAS))))

    class Limited(BuiltinRules):
        @Rule(Remaining(), salience=SALIENCE["guess"])
        def guess(self):
            self.reveal_square(choose(self.board, count_layouts(self.board), ideas).square)

    return Options.of(Limited, guess=True)


def wins(stage, seed):
    return play_game(setup_with(stage), Trial(PRESETS["expert"], "corner").deal(seed), seed).won


def main(games=10_000, jobs=1):
    before = None
    for stage, name in enumerate(STAGES):
        won = list(map_in_order(partial(wins, stage), range(games), jobs))
        gains = [now - then for now, then in zip(won, before or won)]
        margin = 1.96 * stdev(gains) / games**0.5
        print(
            f"{name:20}{mean(won):8.2%}{100 * mean(gains):+7.2f} ± {100 * margin:.2f}", flush=True
        )
        before = won


if __name__ == "__main__":
    from tests.benchmarks import guessing  # Workers import `wins` by the name of its module.

    guessing.main(*map(int, sys.argv[1:]))
