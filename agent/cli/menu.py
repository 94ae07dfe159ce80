"""Run the classroom menu, a simple game with six options."""

import random
from argparse import Namespace

from agent.classroom import menu
from agent.cli import arguments
from agent.cli.output import DONE

EXAMPLES = """
minesweeper menu
minesweeper menu --seed 1
"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "--seed", type=arguments.whole(0), metavar="S", help="get the same new boards on every run"
    )


def run(args: Namespace) -> int:
    if args.seed is not None:
        random.seed(args.seed)
    menu.main()
    return DONE
