"""Flags that several commands share."""

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

from agent.cli.output import remark
from agent.engine.experta.matcher import MATCHERS
from agent.engine.loader import read_rules
from agent.engine.options import Recipe, prepare, switched_off
from agent.errors import BadInput
from agent.game.dealing import PRESETS, Size
from agent.game.position import Square, check_size
from agent.game.referee import starts_of
from rules.odds.counting import DEFAULT_BUDGET


def whole(least: int, most: int | None = None) -> Callable[[str], int]:
    def read(text: str) -> int:
        if re.fullmatch(r"\d{1,30}", text) and least <= int(text) <= (most or int(text)):
            return int(text)
        span = f"from {least} to {most}" if most else f"of {least} or more"
        raise ArgumentTypeError(f"{text!r} is not a whole number {span}")

    return read


def square(text: str) -> Square:
    if found := re.fullmatch(r"\(?\s*(\d{1,9})\s*[, ]\s*(\d{1,9})\s*\)?", text.strip()):
        return int(found[1]), int(found[2])
    raise ArgumentTypeError(f"{text!r} is not a square; write ROW,COL, such as 3,4")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


class _OneOrMore(Action):
    """Given once it is the square, and given again a list of them."""

    def __call__(self, parser: object, args: Namespace, value: Any, flag: object = None) -> None:
        given = starts_of(getattr(args, self.dest))
        setattr(args, self.dest, [*given, value] if given else value)


def add_start(
    parser: ArgumentParser,
    what: str = "the square to open if none is revealed; repeat it to open several",
) -> None:
    parser.add_argument("--start", type=square, action=_OneOrMore, metavar="R,C", help=what)


def add_ignore_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--ignore-flags", action="store_true", help="lift all flags first")


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="overwrite files that exist")


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=whole(1, 512), default=1, metavar="N", help="processes to use"
    )


def add_budget(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--budget",
        type=whole(1),
        default=DEFAULT_BUDGET,
        metavar="STEPS",
        help="the work allowed for counting one position's layouts (default %(default)s)",
    )


def add_course(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--course",
        action="store_true",
        help="as the course's own program: hidden squares list their neighbours too, "
        "and a game is won without its last flags",
    )


def add_switches(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--no-combinations", action="store_true", help="do not try all combinations on a stall")
    add("--guess", action="store_true", help="guess when nothing is certain")


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument("--rules", metavar="FILE", help="your own rules, .py or .clp; run as code")
    parser.add_argument(
        "--matcher",
        choices=list(MATCHERS),
        default="indexed",
        help="stock is experta's own Rete: the same moves, slower",
    )
    add_budget(parser)
    add_course(parser)


def recipe_of(args: Namespace, guess: bool = False, combinations: bool = True) -> Recipe:
    """From the flags of `add_engine`. A rule file that does not load fails here."""
    rule_file = (args.rules, read_rules(args.rules)) if args.rules is not None else None
    disabled, watch = switched_off(guess, combinations), getattr(args, "watch", frozenset[str]())
    recipe = Recipe(rule_file, disabled, args.matcher, args.budget, args.course, watch)
    for warning in prepare(recipe).rules.warnings:
        remark(str(warning))
    return recipe


def add_size(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--preset", choices=list(PRESETS), help=f"the size (default {default})")
    parser.add_argument("--rows", type=whole(1), metavar="N", help="with the next two: any size")
    parser.add_argument("--cols", type=whole(1), metavar="N")
    parser.add_argument("--mines", type=whole(0), metavar="N")
    parser.set_defaults(default_preset=default)


def size_of(args: Namespace) -> Size:
    """A preset, with any of its three figures replaced; or else all three."""
    given = {name: getattr(args, name) for name in Size._fields if getattr(args, name) is not None}
    if not args.preset and 0 < len(given) < 3:
        raise BadInput("give --rows, --cols and --mines together, or a --preset")
    size = PRESETS[args.preset or args.default_preset]._replace(**given)
    check_size(*size)
    return size
