"""Test a rule file for soundness and strength, or mark a whole class."""

import os
import sys
from argparse import Namespace

from agent.check import SKELETONS
from agent.cli import arguments, inputs
from agent.cli.output import DONE
from agent.play.generate import NEEDS

EXAMPLES = """
minesweeper check --skeleton py > mine.py   # start a rule file
minesweeper check mine.py                   # test it, and get advice on what to do next
minesweeper check submissions/ --csv marks.csv --reports feedback/   # mark a class
minesweeper check download.zip --gradebook export.csv --column Minesweeper --csv upload.csv
"""
_SKELETONS = {"clp": "minesweeper.clp", "py": "minesweeper.py", "toml": "points.toml"}


def configure(parser: arguments.Parser) -> None:
    add, more = parser.add_argument, parser.more.add_argument
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "rules",
        nargs="?",
        metavar="RULES",
        help="a .py or .clp file, or a folder or .zip of submissions; the files are run as code",
    )
    what.add_argument(
        "--skeleton",
        choices=list(_SKELETONS),
        help="print a rule file to start from (clp or py), or the default marking scheme (toml)",
    )
    add(
        "--fields",
        action="append",
        default=[],
        metavar="PATH",
        help="give points on these minefields instead of the built-in ones; may be repeated",
    )
    add("--csv", metavar="FILE", help="save the marks, with one row for each submission")
    add("--reports", metavar="DIR", help="save a feedback page for each student, and an index")
    add("--out", metavar="DIR", help="save each counterexample here as a .mine file")
    arguments.add_json(parser)
    more(
        "--gradebook",
        metavar="FILE",
        help="make --csv a copy of this gradebook from the course site, with --column filled in",
    )
    more("--column", metavar="NAME", help="the column of --gradebook that gets the points")
    more(
        "--gradescope",
        metavar="FILE",
        help="take RULES as one student's submission, and save Gradescope's results.json here",
    )
    more("--scheme", metavar="FILE", help="read the marking scheme from this TOML file")
    more(
        "--allow",
        action="append",
        default=[],
        choices=NEEDS,
        metavar="TECHNIQUE",
        help="let students borrow this built-in technique, such as combinations; may be repeated",
    )
    more(
        "--timeout",
        type=arguments.whole(1, 86_400),
        default=20,
        metavar="SECONDS",
        help="the time allowed for each field; a field that takes longer is lost (default 20)",
    )
    more(
        "--jobs",
        type=arguments.whole(1, 512),
        default=len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1,
        metavar="N",
        help="check N files at a time (default: one for each processor core)",
    )
    arguments.add_force(parser)
    arguments.add_course(parser)
    arguments.add_ignore_flags(parser)
    inputs.add_reading(parser)


def run(args: Namespace) -> int:
    if args.skeleton:
        print((SKELETONS / _SKELETONS[args.skeleton]).read_text(encoding="utf-8"), end="")
        return DONE
    from agent.cli.checking import check  # Imported late, so that other commands start faster.

    return check(args)
