"""Test a rule file for soundness and strength, or mark a whole class."""

import os
import sys
from argparse import ArgumentParser, Namespace

from agent.check import SKELETONS
from agent.cli import arguments, inputs
from agent.cli.output import DONE
from agent.play.generate import NEEDS

_SKELETONS = {"clp": "minesweeper.clp", "py": "minesweeper.py", "toml": "points.toml"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "rules",
        nargs="?",
        metavar="RULES",
        help="a .py or .clp file, or a class: a directory or .zip; they run as code",
    )
    what.add_argument(
        "--skeleton",
        choices=list(_SKELETONS),
        help="print a rule file to hand out, or the scheme of points to change",
    )
    add(
        "--fields",
        action="append",
        default=[],
        metavar="PATH",
        help="score on these minefields, in place of the built-in ones; may be repeated",
    )
    add(
        "--allow",
        action="append",
        default=[],
        choices=NEEDS,
        metavar="TECHNIQUE",
        help="give points though this built-in technique is borrowed, as in --allow combinations",
    )
    add("--scheme", metavar="FILE", help="how points are given, in TOML")
    add("--csv", metavar="FILE", help="save the marks, a row a submission")
    add("--reports", metavar="DIR", help="save a page of feedback for each, and an index")
    add("--out", metavar="DIR", help="save each counterexample here as a .mine file")
    arguments.add_force(parser)
    add(
        "--timeout",
        type=arguments.whole(1, 86_400),
        default=20,
        metavar="SECONDS",
        help="give up on a file that spends this long on one field (default 20)",
    )
    arguments.add_jobs(parser)
    parser.set_defaults(jobs=_cores())
    arguments.add_course(parser)
    inputs.add_reading(parser)
    arguments.add_ignore_flags(parser)
    arguments.add_json(parser)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # the most that a pool takes on Windows


def run(args: Namespace) -> int:
    if args.skeleton:
        print((SKELETONS / _SKELETONS[args.skeleton]).read_text(encoding="utf-8"), end="")
        return DONE
    from agent.cli.checking import check  # here, so that other commands start without it

    return check(args)
