"""The six-option classroom menu."""

import random
from argparse import ArgumentParser, Namespace

from agent.classroom import menu
from agent.cli import arguments
from agent.cli.output import DONE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=arguments.whole(0), metavar="S", help="for new boards")


def run(args: Namespace) -> int:
    if args.seed is not None:
        random.seed(args.seed)
    menu.main()
    return DONE
