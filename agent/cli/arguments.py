"""The parser of a command, and the flags that several commands share."""

import os
import re
from argparse import (
    ONE_OR_MORE,
    ZERO_OR_MORE,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable, Iterable
from glob import glob
from textwrap import indent
from typing import Any, NoReturn

from agent.bundled import ROOT, bundled
from agent.cli.output import BAD_INPUT, plain, remark
from agent.debug.lint import warnings_of
from agent.engine.experta.matcher import MATCHERS
from agent.engine.loader import read_rules
from agent.engine.options import Options, switched_off
from agent.errors import BadInput
from agent.game.game import starts_of
from agent.game.minefield import PRESETS, Size
from agent.game.position import Square, check_size
from rules.odds.counting import DEFAULT_BUDGET

_FILE_NAMES = ("PATH", "FILE", "IN", "RULES")  # what the help calls an argument that names a file


class Parser(ArgumentParser):
    """The parser of one command. Its help shows examples first, and then the main flags.

    `add_argument` adds a main flag. A flag that few people need goes in `more`, and one that
    says how to read a file goes in `ambiguous`.
    """

    def __init__(self, *, examples: str, **settings: Any) -> None:
        super().__init__(add_help=False, formatter_class=_Formatter, **settings)
        lines = indent(examples.strip("\n"), "  ")
        self.description = f"{self.description}\n\nexamples:\n{lines}"
        self._positionals.title, self._optionals.title = "arguments", "main flags"
        self.more = self.add_argument_group("more flags")
        self.ambiguous = self.add_argument_group("flags for ambiguous files")
        self.more.add_argument("-h", "--help", action="help", help="show this help")

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {plain(message)}\nFor help, run: {self.prog} --help\n")

    def _print_message(self, message: str, file: Any = None) -> None:
        """Print help or an error. argparse's own method would hide a failure to write."""
        print(message, end="", file=file, flush=True)

    def _get_values(self, action: Action, arg_strings: list[str]) -> Any:
        """Expand the wildcards in the names of files, as the shells of Windows do not."""
        if action.metavar not in _FILE_NAMES:
            return super()._get_values(action, arg_strings)
        names = [name for word in arg_strings for name in _matches(word)]
        if len(names) > len(arg_strings) and action.nargs not in (ZERO_OR_MORE, ONE_OR_MORE):
            self.error(f"{arg_strings[-1]} matches {len(names)} files, but only one can be used")
        return super()._get_values(action, names)


def _matches(word: str) -> list[str]:
    """Return the files that a word with * or ? stands for, or else the word itself."""
    if os.path.lexists(word) or not re.search("[*?]", word):
        return [word]
    pattern = word.replace("[", "[[]")
    return sorted(glob(pattern) or filter(bundled, glob(pattern, root_dir=ROOT))) or [word]


class _Formatter(RawDescriptionHelpFormatter):
    """Keeps the usage to one line, by writing [FLAGS] in place of the list of flags."""

    def add_usage(
        self, usage: str | None, actions: Iterable[Action], groups: Any, prefix: str | None = None
    ) -> None:
        positional = [action for action in actions if not action.option_strings]
        flags = Action([], "[FLAGS]")
        super().add_usage(usage, [*positional, flags], [], prefix)


def whole(least: int, most: int | None = None) -> Callable[[str], int]:
    """Return an argument type that reads a whole number in this range."""

    def read(text: str) -> int:
        if re.fullmatch(r"\d{1,30}", text) and least <= int(text) <= (most or int(text)):
            return int(text)
        span = f"from {least} to {most}" if most else f"of {least} or more"
        raise ArgumentTypeError(f"{text!r} is not a whole number {span}")

    return read


def square(text: str) -> Square:
    if found := re.fullmatch(r"\(?\s*(\d{1,9})\s*[, ]\s*(\d{1,9})\s*\)?", text.strip()):
        return int(found[1]), int(found[2])
    raise ArgumentTypeError(f"{text!r} is not a square. Write ROW,COL, such as 3,4")


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object on each line")


class _OneOrMore(Action):
    """Stores one square if the flag is given once, and a list of squares if it is repeated."""

    def __call__(self, parser: object, args: Namespace, value: Any, flag: object = None) -> None:
        given = starts_of(getattr(args, self.dest))
        setattr(args, self.dest, [*given, value] if given else value)


def add_start(
    parser: Parser,
    what: str = "the square to open if nothing is revealed yet; repeat the flag to open several",
) -> None:
    parser.more.add_argument("--start", type=square, action=_OneOrMore, metavar="R,C", help=what)


def add_ignore_flags(parser: Parser) -> None:
    parser.more.add_argument(
        "--ignore-flags", action="store_true", help="remove all flags from the board first"
    )


def add_force(parser: Parser) -> None:
    parser.more.add_argument("--force", action="store_true", help="overwrite existing files")


def add_jobs(parser: Parser) -> None:
    parser.more.add_argument(
        "--jobs", type=whole(1, 512), default=1, metavar="N", help="use N processes (default 1)"
    )


def add_budget(parser: Parser) -> None:
    parser.more.add_argument(
        "--budget",
        type=whole(1),
        default=DEFAULT_BUDGET,
        metavar="STEPS",
        help="stop counting the layouts of a position after this many steps (default %(default)s)",
    )


def add_course(parser: Parser) -> None:
    parser.more.add_argument(
        "--course",
        action="store_true",
        help="behave like the course's own program: hidden squares also list their neighbours, "
        "and a game is won before the last mines are flagged",
    )


def add_switches(parser: Parser) -> None:
    add = parser.add_argument
    add("--guess", action="store_true", help="guess when no square is certain")
    add(
        "--no-combinations",
        action="store_true",
        help="do not try all combinations when the other rules are stuck",
    )


def add_engine(parser: Parser) -> None:
    parser.add_argument(
        "--rules", metavar="FILE", help="use your own rule file (.py or .clp), which is run as code"
    )
    parser.more.add_argument(
        "--matcher",
        choices=list(MATCHERS),
        default="indexed",
        help="stock is experta's own Rete matcher; it makes the same moves, but more slowly",
    )
    add_budget(parser)
    add_course(parser)


def engine_options(args: Namespace, guess: bool = False, combinations: bool = True) -> Options:
    """Return what the flags of `add_engine` ask for. A rule file that does not load fails here."""
    rule_file = (args.rules, read_rules(args.rules)) if args.rules is not None else None
    disabled, watch = switched_off(guess, combinations), getattr(args, "watch", frozenset[str]())
    options = Options(rule_file, disabled, args.matcher, args.budget, args.course, watch)
    for warning in warnings_of(options.rules):
        remark(str(warning))
    return options


def add_size(parser: Parser, default: str) -> None:
    add = parser.add_argument
    add("--preset", choices=list(PRESETS), help=f"a standard size (default {default})")
    add("--rows", type=whole(1), metavar="N", help="the number of rows, for a size of your own")
    add("--cols", type=whole(1), metavar="N", help="the number of columns")
    add("--mines", type=whole(0), metavar="N", help="the number of mines")
    parser.set_defaults(default_preset=default)


def size_of(args: Namespace) -> Size:
    """Return the size that was asked for. --rows, --cols and --mines override the preset."""
    given = {name: getattr(args, name) for name in Size._fields if getattr(args, name) is not None}
    if not args.preset and 0 < len(given) < 3:
        raise BadInput("give --rows, --cols and --mines together, or choose a --preset")
    size = PRESETS[args.preset or args.default_preset]._replace(**given)
    check_size(*size)
    return size
