"""Make random minefields, or small puzzles to practise on."""

import os
import re
import sys
from argparse import Namespace
from contextlib import suppress

from agent.cli import arguments
from agent.cli.output import DONE, progress, remark
from agent.errors import BadInput
from agent.files import make_directory, refuse_overwrite
from agent.formats import native
from agent.formats.reading import load
from agent.formats.writing import save
from agent.game.minefield import Minefield, Size, position_of
from agent.play.generate import NEEDS, new, random_seed
from agent.play.puzzles import puzzle, puzzle_names
from rules.kit.words import count

EXAMPLES = """
minesweeper new --no-guess > game.mine
minesweeper new --preset expert --seed 1 --count 10 --out fields
minesweeper new --puzzle subset --count 10 --out puzzles  # then: minesweeper play puzzles
"""

_NOT_FOR_PUZZLES = ("preset", *Size._fields, "start", "needs")


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    arguments.add_size(parser, "beginner")
    add(
        "--seed",
        type=arguments.whole(0),
        metavar="S",
        help="the seed of the first field; the next has S + 1, and so on (default: random)",
    )
    arguments.add_start(parser, "the square to open (default: the centre)")
    add(
        "--no-guess",
        action="store_true",
        help="make only fields that can be solved without a guess",
    )
    add("--needs", choices=NEEDS, help="make no-guess fields whose hardest step is this technique")
    add(
        "--puzzle",
        metavar="NAME",
        help="make small puzzles whose simplest first move needs this technique or pattern: "
        + ", ".join(puzzle_names()),
    )
    add(
        "--count",
        type=arguments.whole(1, 10**6),
        default=1,
        metavar="N",
        help="make N fields (default 1)",
    )
    add("--out", metavar="DIR", help="save each field as a file in DIR, instead of printing it")
    arguments.add_force(parser)


def run(args: Namespace) -> int:
    given = [flag for flag in _NOT_FOR_PUZZLES if getattr(args, flag) is not None]
    if args.puzzle is not None and given:
        raise BadInput(
            f"--puzzle chooses the whole board itself, so leave out --{given[0]}. "
            "For a field of your own size, use --needs without --puzzle"
        )
    size = arguments.size_of(args)
    first = random_seed() if args.seed is None else args.seed
    seeds = range(first, first + args.count)
    folder = _Folder(args, size, seeds) if args.out else None
    with progress("Making minefields", args.count) as advance:
        for seed in seeds:
            if args.puzzle is not None:
                field = puzzle(args.puzzle, seed)
            else:
                field = new(
                    *size, seed=seed, start=args.start, no_guess=args.no_guess, needs=args.needs
                )
            if folder:
                folder.save(field, seed)
            else:
                sys.stdout.write("\n" * (seed != first) + native.write([field]).decode())
                sys.stdout.flush()
            advance(1)
    if folder:
        remark(f"Wrote {count(args.count, 'minefield')} to {args.out}.")
    return DONE


class _Folder:
    """Saves each field under its size, or the name of its puzzle, and its seed.

    `--needs` is added if that name is taken.
    """

    def __init__(self, args: Namespace, size: Size, seeds: range) -> None:
        self._out, self._needs, self._force = args.out, args.needs, args.force
        self._stem = re.sub(r"\W", "-", args.puzzle or "x".join(map(str, size)))
        self._digits = max(len(str(seeds[-1])), 3)
        if not args.force and os.path.isdir(args.out):
            for seed in seeds:
                refuse_overwrite(self._path(seed))

    def save(self, field: Minefield, seed: int) -> None:
        make_directory(self._out)
        save(field, self._path(seed), force=self._force)

    def _path(self, seed: int) -> str:
        stem = os.path.join(self._out, f"{self._stem}-{seed:0{self._digits}}")
        plain, longer = f"{stem}.mine", f"{stem}-{self._needs}.mine"
        if not self._needs:
            return plain
        taken = os.path.lexists(longer) or (os.path.lexists(plain) and not self._is_alike(plain))
        return longer if taken else plain

    def _is_alike(self, path: str) -> bool:
        """Return whether the file says that it needs the same technique."""
        with suppress(BadInput):
            comments = position_of(load(path)).comments
            return any(line.endswith(f"technique: {self._needs}") for line in comments)
        return False
