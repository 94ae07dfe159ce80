"""How long the proofs of expert games are. The independent checker confirms each one.

python -m tests.benchmarks.proofs [GAMES]
"""

import sys
from collections import Counter
from statistics import median, quantiles

from agent.bench import Trial
from agent.game.minefield import PRESETS
from tests.support.proofs import check_game

FIRST_SEED = 5000  # the proofs were tuned on other games


def main(games=200):
    trial = Trial(PRESETS["expert"], "opening")
    deals = map(trial.deal, range(FIRST_SEED, FIRST_SEED + games))
    firsts = [move for minefield in deals for move in check_game(minefield, guess=True)]
    kinds = {
        "chain": [move for move in firsts if move["rule"].startswith("chain")],
        "combinations": [move for move in firsts if move["rule"] == "combinations"],
        "pairs": [move for move in firsts if move["rule"].startswith(("subset", "intersection"))],
    }
    kinds["both hard"] = kinds["chain"] + kinds["combinations"]
    for kind, moves in kinds.items():
        if len(moves) > 1:
            numbers = [len(move["proof"]["numbers"]) for move in moves]
            words = [len(move["proof"]["caption"].split()) for move in moves]
            print(
                f"{kind:13}{len(moves):5} firings; numbers: median {median(numbers):g}, most "
                f"{max(numbers)}; caption: median {median(words):g}, ninth decile "
                f"{quantiles(words, n=10)[-1]:.0f}, most {max(words)}; why: median "
                f"{median(len(move['why'].split()) for move in moves):g}; past the budget: "
                f"{sum('budget' in move['why'] for move in moves)}"
            )
    print(Counter(move["proof"]["pattern"] for move in firsts).most_common())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
