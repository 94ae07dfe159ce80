"""Measure how often the rules win, on random games with fixed seeds."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from itertools import islice

from agent.bench import FIRST, Tally, Trial, play_games, safest
from agent.bench.journal import Journal, locked
from agent.cli import arguments, inputs
from agent.cli.output import DONE, INTERRUPTED, progress, remark, show, show_json
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.workers import map_in_order
from rules.guess import POLICY
from rules.kit.words import count

EXAMPLES = """
minesweeper bench --preset beginner --games 200
minesweeper bench --games 10000 --jobs 4 --out games.jsonl   # can be stopped and resumed
minesweeper bench --rules mine.py --against built-in         # compare on the same deals
"""
_BATCH = 10  # Games are sent to a worker this many at a time, so that sending costs little.
_POLICIES = {"built-in": None, "safest": safest.__file__}  # the rule file of each named policy


def configure(parser: arguments.Parser) -> None:
    add, more = parser.add_argument, parser.more.add_argument
    add(
        "--games",
        type=arguments.whole(1, 10**7),
        default=1000,
        metavar="N",
        help="the number of games to play (default 1000)",
    )
    arguments.add_size(parser, "expert")
    arguments.add_engine(parser)
    add(
        "--against",
        metavar="POLICY",
        help="compare with a second policy on the same deals: a rule file, built-in or safest",
    )
    add("--out", metavar="FILE", help="save each game in this journal, and resume from it")
    arguments.add_json(parser)
    more(
        "--first",
        choices=list(FIRST),
        default="corner",
        help="the first move: corner is a safe (0, 0), and opening is a 0 at (3, 3)",
    )
    more(
        "--seed",
        type=arguments.whole(0),
        default=0,
        metavar="S",
        help="the seed of the first game; the next games have S + 1, S + 2 and so on",
    )
    arguments.add_jobs(parser)
    more("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")


def run(args: Namespace) -> int:
    seeds = range(args.seed, args.seed + args.games)
    ours, theirs = Tally(seeds), Tally(seeds)
    with redirect_stdout(sys.stderr), ExitStack() as held:  # Rules may print, but not into JSON.
        trial = Trial(
            arguments.size_of(args), args.first, arguments.engine_options(args, guess=True)
        )
        rival = args.against and trial._replace(options=_rival(args))
        with inputs.naming(f"--first {args.first}"):
            trial.deal(args.seed)
        journal = held.enter_context(_resumed(args.out, trial, ours)) if args.out else None
        try:
            _play(trial, ours, journal, args)
            if rival:
                _play(rival, theirs, None, args)
        except KeyboardInterrupt:
            remark(f"Interrupted after {_games_so_far(ours, journal)}")
            return INTERRUPTED
    figures = {**ours.summary(), **trial.size._asdict(), "first": args.first, "seed": args.seed}
    figures["policy"] = journal.policy if journal else POLICY
    against = {"against": {"policy": args.against, **ours.against(theirs)}} if rival else {}
    if args.json:
        show_json(figures | against)
    else:
        rows, cols, mines = trial.size
        deals = f"{rows} x {cols} with {count(mines, 'mine')}, first move {trial.first}"
        show(f"{deals}, seeds {seeds[0]} to {seeds[-1]}")
        _show(figures, against.get("against"))
    return DONE


def _rival(args: Namespace) -> Options:
    if args.against not in _POLICIES and not os.path.exists(args.against):
        named = " or ".join(_POLICIES)
        raise BadInput(f"there is no file {args.against}. Give --against a rule file, {named}")
    rules = _POLICIES.get(args.against, args.against)
    return arguments.engine_options(Namespace(**{**vars(args), "rules": rules}), guess=True)


@contextmanager
def _resumed(name: str, trial: Trial, tally: Tally) -> Iterator[Journal]:
    with locked(name):
        journal = Journal(name, trial)
        for game in journal.games.values():
            if game.seed in tally.seeds:
                tally.add(game)
        if tally.games < len(tally.seeds):
            journal.prepare_to_add()
        if tally.games:
            remark(f"Resuming: {name} holds {tally.games:,} of the {len(tally.seeds):,} games.")
        if journal.policy != POLICY:
            remark(
                f"They were played by guessing policy {journal.policy}. This version has {POLICY}."
            )
        yield journal


def _play(trial: Trial, tally: Tally, journal: Journal | None, args: Namespace) -> None:
    if tally.games == args.games:
        return
    left = (seed for seed in tally.seeds if not journal or seed not in journal.games)
    batches = iter(lambda: list(islice(left, _BATCH)), [])
    if args.scheduler:
        from agent.bench.cluster import play_on_cluster

        played = play_on_cluster(args.scheduler, trial, batches)
    else:
        played = map_in_order(partial(play_games, trial), batches, args.jobs)
    with progress("Playing", args.games) as advance:
        advance(tally.games)
        try:
            for batch in played:
                if journal:
                    journal.add(batch)
                for game in batch:
                    tally.add(game)
                advance(len(batch))
        except MinesweeperError as error:
            if not tally.games:
                raise
            raise type(error)(f"{error}. Stopped after {_games_so_far(tally, journal)}") from None


def _games_so_far(tally: Tally, journal: Journal | None) -> str:
    resume = "To resume, run the same command again."
    if not journal:
        resume = "They were not saved. To save the games of a run, add --out FILE."
    return f"{count(tally.games, 'game')}. {resume}"


def _show(figures: dict[str, object], against: dict[str, object] | None) -> None:
    show(
        ("Won {wins:,} of {games:,}: {win_rate:.2%}".format_map(figures), "bold"),
        " (95% interval {interval[0]:.2%} to {interval[1]:.2%})".format_map(figures),
    )
    show(
        "A game took {seconds_per_game:.3f} s and {guesses_per_game:.2f} guesses on average. "
        "The slowest move took {slowest_move:.2f} s.".format_map(figures)
    )
    if against:
        show("On the same deals {policy} won {wins:,}: {win_rate:.2%}".format_map(against))
        show(
            ("Difference: {difference:+.2%}".format_map(against), "bold"),
            " (paired 95% interval {interval[0]:+.2%} to {interval[1]:+.2%}; "
            "{split:,} games were won by just one of the two)".format_map(against),
        )
