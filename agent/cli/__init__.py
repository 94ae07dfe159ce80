"""The `minesweeper` command.

Each subcommand is a module. Its docstring is the summary in the help, and `EXAMPLES` follow
that. `configure` adds its flags, and `run` does the work and returns the exit status.
"""

import errno
import sys
from argparse import SUPPRESS, Action
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from agent._startup import raising_keyboard_interrupt

# isort: split
from agent.cli import (
    analyse,
    bench,
    check,
    convert,
    facts,
    kit,
    menu,
    new,
    play,
    review,
    serve,
    site,
    solve,
    why_not,
)
from agent.cli.arguments import Parser
from agent.cli.inputs import joined
from agent.cli.output import (
    BAD_INPUT,
    BROKEN_PIPE,
    INTERRUPTED,
    complain,
    flush_or_discard,
    prepare_streams,
)
from agent.errors import MinesweeperError

EXAMPLES = """
minesweeper solve          # let the rules solve the bundled test cases
minesweeper serve          # play in a browser
minesweeper solve --help   # show the examples and flags of one command
"""
_COMMANDS = (
    solve,
    facts,
    why_not,
    play,
    analyse,
    review,
    new,
    convert,
    bench,
    kit,
    check,
    serve,
    site,
    menu,
)


def build_parser() -> Parser:
    parser = Parser(
        prog="minesweeper",
        description="A Minesweeper solver that is a rule system and explains every move.",
        examples=EXAMPLES,
        epilog="A square is written (row, col), counted from 0.\n"
        "The exit status is 0 for success, 1 for a negative answer and 2 for bad input.",
    )
    parser.more.add_argument(
        "--version", action=_ShowVersion, nargs=0, default=SUPPRESS, help="show the version"
    )
    commands = parser.add_subparsers(prog=parser.prog, metavar="COMMAND")
    for module in _COMMANDS:
        name, summary = module.__name__.rpartition(".")[2].replace("_", "-"), module.__doc__
        aliases = ["analyze"] if name == "analyse" else []
        command = commands.add_parser(
            name, aliases=aliases, help=summary, description=summary, examples=module.EXAMPLES
        )
        command.set_defaults(run=module.run)
        module.configure(command)
    return parser


class _ShowVersion(Action):
    """Looks the version up only when it is asked for, since that takes a slow import."""

    def __call__(self, *_: object, **__: object) -> NoReturn:
        from importlib import metadata

        try:
            version = metadata.version("minesweeper-agent")
        except metadata.PackageNotFoundError:
            version = "(not installed)"
        print(f"minesweeper-agent {version}", flush=True)
        sys.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    prepare_streams()
    try:
        with raising_keyboard_interrupt():
            status = _run(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
    except MinesweeperError as error:
        return _fail(error, BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except OSError as error:  # The disk is full, for example.
        if _is_closed_pipe(error):  # The reader has all that it wants, as with `| head`.
            return _fail(None, BROKEN_PIPE)
        cause = f"{error.filename}: " * bool(error.filename) + (error.strerror or str(error))
        return _fail(f"the command could not finish: {cause}", BAD_INPUT)
    return status


def _run(argv: Sequence[str]) -> int:
    parser = build_parser()
    args = parser.parse_args(joined(argv))
    if "run" not in args:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    status: int = args.run(args)
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return invalid or isinstance(error, BrokenPipeError)


def _fail(message: object, status: int) -> int:
    """Print the message if that is still possible, and return the status."""
    flush_or_discard(sys.stdout)
    if message is not None:
        with suppress(OSError):
            complain(message)
    flush_or_discard(sys.stderr)
    return status
