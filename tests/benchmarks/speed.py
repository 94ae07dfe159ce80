"""Times the matchers, CLIPS and ms-toollib on the same no-guess expert fields.

python -m tests.benchmarks.speed [DIRECTORY] [--stock N]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from time import process_time

import ms_toollib

from agent import Session, load
from agent.engine.options import Options
from agent.play.solving import play_out
from tests.support import toollib
from tests.support.fields import CLP


def timed(function, *arguments):
    began = process_time()
    result = function(*arguments)
    return process_time() - began, result


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", help="default: 100 fields dealt by ms-toollib")
    parser.add_argument("--stock", type=int, default=100, help="how many to run on stock Rete")
    args = parser.parse_args(argv)
    if args.directory:
        fields = [load(path) for path in sorted(Path(args.directory).glob("*.mine"))]
    else:
        fields = [toollib.no_guess_field(16, 30, 99, (8, 15)) for _ in range(100)]
    setups = {
        "indexed": Options.of(),
        "stock": Options.of(matcher="stock"),
        "CLIPS": Options.of(CLP),
    }
    for name in ("indexed", "CLIPS"):
        play_out(setups[name], fields[0])  # compile the rules first

    # Field by field, so that a change in the machine's speed falls on all alike.
    times = defaultdict(list)
    for number, field in enumerate(fields):
        start = divmod(Session(field).position.status.index(0), field.position.cols)
        seconds, solvable = timed(ms_toollib.is_solvable, toollib.board_of(field), *start)
        assert solvable
        times["ms-toollib"].append(seconds)
        for name, setup in setups.items():
            if name != "stock" or number < args.stock:
                seconds, (result, _) = timed(play_out, setup, field)
                assert result.outcome == "solved"
                times[name].append(seconds)

    print(f"{'':12}{'fields':>7}{'mean ms':>10}{'worst ms':>10}{'time / indexed':>16}")
    for name, spent in times.items():
        ratio = sum(spent) / sum(times["indexed"][: len(spent)])
        mean, worst = 1000 * sum(spent) / len(spent), 1000 * max(spent)
        print(f"{name:12}{len(spent):7}{mean:10.1f}{worst:10.1f}{ratio:16.2f}")


if __name__ == "__main__":
    main()
