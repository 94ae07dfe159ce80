"""The `minesweeper` command. Each subcommand is a module with `configure` and `run`."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from agent.cli import arguments as options  # noqa: F401, E402, RUF100  # FORWARD

# isort: split
from agent.cli import (
    analyse,
    bench,
    check,
    convert,
    facts,
    menu,
    new,
    play,
    review,
    serve,
    solve,
    why_not,
)
from agent.cli.arguments import Parser
from agent.cli.inputs import joined
from agent.cli.output import BAD_INPUT, INTERRUPTED, complain
from agent.errors import MinesweeperError

EXAMPLES = """
minesweeper solve          # let the rules solve the bundled test cases
minesweeper serve          # play in a browser
minesweeper solve --help   # show the examples and flags of one command
"""
_COMMANDS = (solve, facts, why_not, play, analyse, review, new, convert, bench, check, serve, menu)


def build_parser() -> Parser:
    parser = Parser(
        prog="minesweeper",
        description="A Minesweeper solver that is a rule system, and explains every move.",
        examples=EXAMPLES,
        epilog="A square is written (row, col), counted from 0.\n"
        "The exit status is 0 for success, 1 for a negative answer and 2 for bad input.",
    )
    parser.more.add_argument(
        "--version",
        action="version",
        version=f"minesweeper-agent {_version()}",
        help="show the version",
    )
    commands = parser.add_subparsers(prog=parser.prog, metavar="COMMAND")
    for module in _COMMANDS:
        name, summary = module.__name__.rpartition(".")[2].replace("_", "-"), module.__doc__
        aliases = ["analyze"] if name == "analyse" else []
        examples = getattr(module, "EXAMPLES", "")
        command = commands.add_parser(
            name, aliases=aliases, help=summary, description=summary, examples=examples
        )
        command.set_defaults(run=module.run)
        module.configure(command)
    return parser


def _version() -> str:
    try:
        return metadata.version("minesweeper-agent")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")
    parser = build_parser()
    args = parser.parse_args(joined(sys.argv[1:] if argv is None else argv))
    if "run" not in args:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except MinesweeperError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`; the flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:  # a full disk under `>`, say
        complain(error)
        return BAD_INPUT
    return status
