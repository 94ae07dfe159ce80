"""Make an assignment: a folder for the students, and a secret one for the teacher."""

import secrets
from argparse import Namespace
from pathlib import Path

from agent.cli import arguments
from agent.cli.output import DONE, remark
from agent.course import LANGUAGES

EXAMPLES = """
minesweeper kit assignment
minesweeper kit assignment --language py
"""


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("directory", metavar="DIR", help="the folder in which to write student/ and teacher/")
    add(
        "--language",
        choices=list(LANGUAGES),
        default="clp",
        help="the language that the students write: clp for Jess (the default), or py for Python",
    )
    add(
        "--seed",
        type=arguments.whole(0),
        metavar="S",
        help="the seed of the secret fields, to make the same ones again (default: random)",
    )
    arguments.add_force(parser)


def run(args: Namespace) -> int:
    from agent.course.kit import write_kit  # Imported late, so that other commands start faster.

    seed = secrets.randbits(60) if args.seed is None else args.seed
    write_kit(args.directory, args.language, seed, args.force)
    student, teacher = (Path(args.directory, name) for name in ("student", "teacher"))
    remark(f"Hand out {student}. Keep {teacher} secret; its README.md says how to mark.")
    return DONE
