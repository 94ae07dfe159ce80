"""How often the hard techniques move in expert games, and how long their first proofs are.

python -m tests.benchmarks.proofs [GAMES]
"""

import sys
from collections import defaultdict
from statistics import median

from agent.bench import Trial
from agent.engine.options import Options
from agent.game.minefield import PRESETS
from agent.play.solving import play_out
from rules import TECHNIQUE_OF


def main(games=1000):
    setup, trial, firsts = (
        Options.of(guess=True),
        Trial(PRESETS["expert"], "corner"),
        defaultdict(list),
    )
    for seed in range(games):
        for firing in play_out(setup, trial.deal(seed))[0].fired:
            if firing.squares and TECHNIQUE_OF[firing.rule] in ("chain", "combinations"):
                firsts[TECHNIQUE_OF[firing.rule]].append(firing.reasons[0])
    for technique, proofs in firsts.items():
        numbers = [len(proof.numbers) for proof in proofs]
        print(
            f"{technique:13}{len(proofs):5} firings; numbers: median {median(numbers):g}, most "
            f"{max(numbers)}; words: median {median(len(p.why.split()) for p in proofs):g}; "
            f"past the budget: {sum('budget' in proof.why for proof in proofs)}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
