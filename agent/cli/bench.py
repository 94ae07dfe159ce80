"""Measure the win rate over seeded deals."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from itertools import islice

from agent.bench import FIRST, Journal, Tally, Trial, locked, play_games, safest
from agent.cli import inputs, options
from agent.cli.output import DONE, INTERRUPTED, progress, remark, show, show_json
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.workers import map_in_order
from rules.guess import POLICY
from rules.kit.words import count

_BATCH = 10  # games; enough to make the cost of sending them nothing
_POLICIES = {"built-in": None, "safest": safest.__file__}  # each with its rule file


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    arguments.add_size(parser, "expert")
    add("--first", choices=list(FIRST), default="corner", help="a safe (0, 0), or a 0 at (3, 3)")
    add("--games", type=arguments.whole(1, 10**7), default=1000, metavar="N", help="default 1000")
    add("--seed", type=arguments.whole(0), default=0, metavar="S", help="game i has seed S + i")
    add("--against", metavar="POLICY", help="also play a rule file, built-in or safest; compare")
    arguments.add_jobs(parser)
    add("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add("--out", metavar="FILE", help="keep a JSON line for each game here, and resume from it")
    arguments.add_engine(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    seeds = range(args.seed, args.seed + args.games)
    ours, theirs = Tally(seeds), Tally(seeds)
    with redirect_stdout(sys.stderr), ExitStack() as held:  # standard error, for what rules print
        trial = Trial(
            arguments.size_of(args), args.first, arguments.engine_options(args, guess=True)
        )
        rival = args.against and trial._replace(recipe=_rival(args))
        with inputs.naming(f"--first {args.first}"):
            trial.deal(args.seed)
        journal = held.enter_context(_resumed(args.out, trial, ours)) if args.out else None
        try:
            _play(trial, ours, journal, args)
            if rival:
                _play(rival, theirs, None, args)
        except KeyboardInterrupt:
            remark(f"Interrupted after {_kept(ours, journal)}")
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
        raise BadInput(f"--against takes a rule file, {named}; there is no file {args.against}")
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
            remark(f"They are of guessing policy {journal.policy}; this version plays {POLICY}.")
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
            raise type(error)(f"{error}. Stopped after {_kept(tally, journal)}") from None


def _kept(tally: Tally, journal: Journal | None) -> str:
    resume = "The same command resumes." if journal else "--out FILE would have kept them."
    return f"{count(tally.games, 'game')}. {resume}"


def _show(figures: dict[str, object], against: dict[str, object] | None) -> None:
    show(
        ("Won {wins:,} of {games:,}: {win_rate:.2%}".format_map(figures), "bold"),
        " (95% interval {interval[0]:.2%} to {interval[1]:.2%})".format_map(figures),
    )
    show(
        "{seconds_per_game:.3f} s and {guesses_per_game:.2f} guesses a game; "
        "the slowest move took {slowest_move:.2f} s".format_map(figures)
    )
    if against:
        show("On the same deals {policy} won {wins:,}: {win_rate:.2%}".format_map(against))
        show(
            ("Difference: {difference:+.2%}".format_map(against), "bold"),
            " (paired 95% interval {interval[0]:+.2%} to {interval[1]:+.2%}; "
            "only one of the two won {split:,} games)".format_map(against),
        )
