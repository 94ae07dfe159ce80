"""The `minesweeper` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from agent.cli import arguments as options  # noqa: F401, E402  # FORWARD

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
from agent.cli.inputs import joined
from agent.cli.output import BAD_INPUT, INTERRUPTED, complain
from agent.errors import MinesweeperError

_COMMANDS = (solve, facts, why_not, play, analyse, review, new, convert, bench, check, serve, menu)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="minesweeper",
        description="A Minesweeper solver that is a rule system, and explains every move.",
        epilog="Try `minesweeper solve`. Squares are (row, col), from 0. "
        "Exit status: 0 done, 1 a negative answer, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"minesweeper-agent {_version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in _COMMANDS:
        name, summary = module.__name__.rpartition(".")[2].replace("_", "-"), module.__doc__
        aliases = ["analyze"] if name == "analyse" else []
        command = commands.add_parser(name, aliases=aliases, help=summary, description=summary)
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
