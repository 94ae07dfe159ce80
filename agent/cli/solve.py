"""Let the rules play minefields."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import NamedTuple

from agent.bundled import TESTCASES
from agent.cli import arguments, inputs
from agent.cli.debugging import add_watch, show_profile
from agent.cli.output import (
    BAD_INPUT,
    DONE,
    NEGATIVE,
    complain,
    error_record,
    opened,
    progress,
    replay,
    show,
    show_firings,
    show_json,
)
from agent.debug.profile import Profile
from agent.engine.api import FactRecord
from agent.engine.dump import fact_json, fact_line
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.game.minefield import Puzzle, playable
from agent.play.session import Session
from agent.play.solving import Result, play_out
from agent.views.terminal import MARKS, PROOF_MARKS, draw
from agent.workers import map_in_order
from rules.kit.words import count

EXAMPLES = """
minesweeper solve                          # the built-in test cases
minesweeper solve game.mine --explain
minesweeper solve fields/ --rules my.py
"""

_STYLE = {"solved": "green", "stalled": "yellow", "lost": "red", "error": "red"}


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders, or - for standard input (default: the test cases)",
    )
    arguments.add_switches(parser)
    add("--explain", action="store_true", help="show each step on the board")
    more = parser.more.add_argument
    more(
        "--engine",
        choices=["on", "off"],
        default="on",
        help="with off, the facts are asserted but no rule fires",
    )
    more("--facts", action="store_true", help="list the facts in working memory at the end")
    more("--profile", action="store_true", help="show each rule's firings, moves and time")
    add_watch(parser)
    arguments.add_start(parser)
    arguments.add_ignore_flags(parser)
    arguments.add_engine(parser)
    inputs.add_reading(parser)
    arguments.add_jobs(parser)
    arguments.add_json(parser)


class _Job(NamedTuple):
    """One board to solve. `ends_file` is true for the last board of its file."""

    label: str
    board: Puzzle | BadInput
    ends_file: bool


class _Report(NamedTuple):
    """What came of one job."""

    label: str
    ends_file: bool
    result: Result | MinesweeperError
    facts: tuple[FactRecord, ...] = ()
    profile: Profile | None = None


def run(args: Namespace) -> int:
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        options = arguments.engine_options(args, args.guess, not args.no_combinations)
    sources = inputs.sources(args.paths or [str(TESTCASES)])
    table = _Table(min(max(len(source.label) for source in sources), 48))
    outcomes: Counter[str] = Counter()
    seconds, profile = 0.0, Profile()
    jobs = 1 if args.watch else args.jobs  # Several processes would mix their traces.
    has_bar = not (args.explain and sys.stdout.isatty())  # It would be redrawn after every line.
    with progress("Solving", len(sources), has_bar) as advance:
        for done in map_in_order(partial(_solve, options, args), _jobs(sources, args), jobs):
            if isinstance(done.result, Result):
                outcomes[done.result.outcome] += 1
                seconds += done.result.seconds
            else:
                outcomes["error"] += 1
                complain(done.result)
            if done.profile:
                profile.add(done.profile)
            if args.json:
                show_json(_record(done, args.facts))
            else:
                table.add(done, args.explain)
            advance(done.ends_file)
    if not args.json:
        if profile.rows:
            show()
            show_profile(profile)
        rest = "".join(
            f", {n} {name}" for name, n in outcomes.items() if name in ("stalled", "lost")
        )
        errors = f", {count(outcomes['error'], 'error')}" if outcomes["error"] else ""
        show(
            f"\nSolved {outcomes['solved']} of {outcomes.total()} in {seconds:.2f} s{rest}{errors}."
        )
    if outcomes["error"]:
        return BAD_INPUT
    return DONE if outcomes["solved"] == outcomes.total() else NEGATIVE


def _jobs(sources: list[inputs.Source], args: Namespace) -> Iterator[_Job]:
    for source in sources:
        boards = inputs.boards(source, args)
        for number, (label, board) in enumerate(boards, start=1):
            yield _Job(label, board, number == len(boards))


def _solve(options: Options, args: Namespace, job: _Job) -> _Report:
    if isinstance(job.board, BadInput):
        return _Report(job.label, job.ends_file, job.board)
    try:
        with inputs.naming(job.label), redirect_stdout(sys.stderr if args.json else sys.stdout):
            minefield = playable(job.board)
            profile = Profile() if args.profile else None
            options = profile.timing(options) if profile else options
            drive = _run_to_breakpoint if options.rules.asks else None
            result, session = play_out(options, minefield, args.start, args.engine == "on", drive)
            facts = tuple(session.engine.facts()) if args.facts else ()
    except MinesweeperError as error:
        return _Report(job.label, job.ends_file, error)
    if profile:
        profile.count(result.fired)
    return _Report(job.label, job.ends_file, result, facts, profile)


def _run_to_breakpoint(session: Session) -> str:
    """Run the rules, and return why they stopped if the game is not over."""
    list(session.advance())
    return str(session.stop or "")


def _record(done: _Report, with_facts: bool) -> dict[str, object]:
    if not isinstance(done.result, Result):
        return error_record(done.label, done.result)
    facts = {"facts": list(map(fact_json, done.facts))} if with_facts else {}
    profile = {"profile": done.profile.to_json()} if done.profile else {}
    return {"file": done.label, **done.result.to_json(), **facts, **profile}


class _Table:
    """Prints each row as soon as it is ready, which is why the columns have fixed widths."""

    def __init__(self, width: int) -> None:
        self._width = max(width, len("file"))
        self._needs_heading = True

    def add(self, done: _Report, explain: bool) -> None:
        result = done.result
        if isinstance(result, Result) and explain:
            self._explain(done.label, result)
        if self._needs_heading:
            figures = _figures("size", "mines", "moves", "guesses", "ms", "hardest")
            show((f"{'file':<{self._width}}  outcome{figures}", "bold"))
        self._needs_heading = bool(done.facts)
        label = f"{done.label:<{self._width}}  "
        if not isinstance(result, Result):
            show(label, ("error", _STYLE["error"]))
            return
        size, moves = result.position, sum(len(firing.squares) for firing in result.fired)
        shape, time = f"{size.rows}x{size.cols}", f"{result.seconds * 1000:.1f}"
        figures = _figures(shape, size.mines, moves, result.guesses, time, result.hardest or "-")
        show(label, (f"{result.outcome:<7}", _STYLE[result.outcome]), figures)
        if result.start:
            show((f"  {opened(*result.starts)}", "dim"))
        if result.reason:
            show(f"  {result.reason}")
        if done.facts:
            show("\n".join(map(fact_line, done.facts)))

    def _explain(self, label: str, result: Result) -> None:
        show("" if self._needs_heading else "\n", (label, "bold underline"))
        show((f"{MARKS}\n{PROOF_MARKS}\n", "dim"))
        show_firings(result.fired, (before for _, before in replay(result)))
        show("The board at the end:\n", draw(result.position), "\n")
        self._needs_heading = True


def _figures(*cells: object) -> str:
    return "{:>8} {:>6} {:>6} {:>7} {:>7}  {}".format(*cells)
