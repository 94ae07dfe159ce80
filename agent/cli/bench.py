"""Measure how often the rules or your own bot win, on random games with fixed seeds."""

import os
import re
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from itertools import chain, islice
from typing import Any

from agent.bench import FIRST, Tally, Trial, play_game, play_games, safest
from agent.bench.bots import Bot, names_a_bot, stop_bots
from agent.bench.journal import Journal, locked
from agent.bench.referee import replayed
from agent.cli import arguments, inputs
from agent.cli.output import DONE, INTERRUPTED, progress, remark, show, show_json
from agent.cli.review import show_played
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError, RuleError
from agent.game.minefield import PRESETS
from agent.installing import command_line
from agent.play.session import Session
from agent.review import player_revealed, recorded, review
from agent.views.terminal import draw
from agent.workers import map_in_order
from rules.guess import POLICY
from rules.kit.words import count
from rules.odds.counting import DEFAULT_BUDGET

EXAMPLES = """
minesweeper bench --preset beginner --games 200
minesweeper bench --games 10000 --jobs 4 --out games.jsonl   # can be stopped and resumed
minesweeper bench --rules mine.py --against built-in         # compare on the same deals
minesweeper bench --bot bot.py:play --against "exec:node bot.js"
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
        "--bot",
        help='let a bot play instead of the rules: FILE.py:FUNCTION, or "exec:COMMAND"',
    )
    add(
        "--against",
        metavar="POLICY",
        help="compare on the same deals with a bot, a rule file, built-in or safest",
    )
    add("--out", metavar="FILE", help="save each game in this journal, and resume from it")
    arguments.add_json(parser)
    more(
        "--first",
        type=_first,
        default="corner",
        help="the first move: R,C is a safe square, and opening:R,C is a 0; "
        "corner (the default) means 0,0, and opening means opening:3,3",
    )
    more(
        "--seed",
        type=arguments.whole(0),
        default=0,
        metavar="S",
        help="the seed of the first game; the next games have S + 1, S + 2 and so on",
    )
    more(
        "--timeout",
        type=_seconds,
        default=10.0,
        metavar="SECONDS",
        help="the time allowed for each answer of a bot; a late one loses the game (default 10)",
    )
    more(
        "--show",
        nargs="?",
        const="",
        metavar="MOVES",
        help="review only the game of --seed; MOVES come from a report, and replace the player",
    )
    arguments.add_jobs(parser)
    more("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")


def _first(text: str) -> str:
    if text in FIRST:
        return text
    try:
        row, col = arguments.square(text.removeprefix("opening:"))
    except ArgumentTypeError:
        forms = "corner, opening, a square such as 2,2, or opening:2,2"
        raise ArgumentTypeError(f"{text!r} is not a first move. Write {forms}") from None
    return f"{'opening:' * text.startswith('opening:')}{row},{col}"


def _seconds(text: str) -> float:
    if re.fullmatch(r"\d{0,6}\.?\d{1,6}", text) and float(text):
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0, such as 30 or 0.5")


def run(args: Namespace) -> int:
    if args.bot is not None and args.rules is not None:
        raise BadInput("give --bot or --rules, not both. To compare the two, use --against")
    if args.show is not None:
        return _show_game(args)
    seeds = range(args.seed, args.seed + args.games)
    ours, theirs = Tally(seeds), Tally(seeds)
    with redirect_stdout(sys.stderr), ExitStack() as held:  # Rules may print, but not into JSON.
        trial = held.enter_context(_trial(args, args.rules, args.bot))
        rival = held.enter_context(_trial(args, *_rival(args.against))) if args.against else None
        journal = held.enter_context(_resumed(args.out, trial, ours)) if args.out else None
        try:
            if rival and rival.bot:  # If it cannot start, say so before a long wait.
                _play(rival, seeds[:1], theirs, None, args)
            left = (seed for seed in seeds if not journal or seed not in journal.games)
            _play(trial, left, ours, journal, args)
            if rival:
                _play(rival, seeds[theirs.games :], theirs, None, args)
        except KeyboardInterrupt:
            remark(f"Interrupted after {_games_so_far(ours, journal)}")
            return INTERRUPTED
    figures = {**ours.summary(), **_example(trial, ours), **trial.size._asdict()}
    figures |= {"first": args.first, "seed": args.seed}
    figures["policy"] = (journal or trial).policy
    if trial.bot:
        figures["bot"] = args.bot
    if rival:
        compared = ours.against(theirs) | _example(rival, theirs)
        figures["against"] = {"policy": args.against, **compared}
    if args.json:
        show_json(figures)
    else:
        _show(figures, trial, rival)
    return DONE


@contextmanager
def _trial(args: Namespace, rules: str | None, bot: str | None) -> Iterator[Trial]:
    """Yield the settings for one player. At the end, stop its bot if that runs here."""
    try:
        options = arguments.engine_options(Namespace(**{**vars(args), "rules": rules}), guess=True)
    except RuleError as error:
        if "no rules found" not in str(error):
            raise
        flag = "--bot" if rules == args.rules else "--against"
        raise RuleError(f"{error} If it is a bot, write {flag} {rules}:FUNCTION") from None
    player = None if bot is None else Bot.named(bot, args.timeout)
    trial = Trial(arguments.size_of(args), args.first, options, player)
    with inputs.naming(f"--first {args.first}"):
        trial.deal(args.seed)
    try:
        yield trial
    finally:
        if player:
            stop_bots(player.run)


def _rival(name: str) -> tuple[str | None, str | None]:
    """Return the rule file and the bot that --against names. At least one of them is None."""
    if names_a_bot(name):
        return None, name
    if name not in _POLICIES and not os.path.exists(name):
        raise BadInput(
            f"there is no file {name}. Give --against a bot (FILE.py:FUNCTION or exec:COMMAND), "
            f"a rule file, {' or '.join(_POLICIES)}"
        )
    return _POLICIES.get(name, name), None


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
        if journal.policy != trial.policy:
            remark(
                f"They were played by guessing policy {journal.policy}. This version has {POLICY}."
            )
        if journal.unjudged:
            remark(
                f"An earlier version saved {count(journal.unjudged, 'game')} without judging the "
                "moves, so the guesses and the avoidable losses may be too low."
            )
        yield journal


def _play(
    trial: Trial, seeds: Iterable[int], tally: Tally, journal: Journal | None, args: Namespace
) -> None:
    if tally.games == args.games:
        return
    left = iter(seeds)
    batches: Iterator[list[int]] = iter(lambda: list(islice(left, _BATCH)), [])
    if trial.bot:  # One game goes first, so that a bot that never answers is soon reported.
        batches = chain([[next(left)]], batches)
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
                    if trial.bot and game.forfeit and not tally.forfeits:
                        remark(f"{trial.bot.name} forfeits seed {game.seed}: {game.forfeit}.")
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


def _example(trial: Trial, tally: Tally) -> dict[str, object]:
    """Return the seed of an avoidable loss, and the command that shows that game."""
    if not (game := tally.example):
        return {"avoidable_example": None}
    presets = {size: {"preset": name} for name, size in PRESETS.items()}
    flags: dict[str, object] = {**presets.get(trial.size, trial.size._asdict())}
    flags |= {"first": trial.first, "seed": game.seed}
    if trial.options.budget != DEFAULT_BUDGET:
        flags["budget"] = trial.options.budget
    if not game.moves and trial.bot:  # The game was too long to keep, so it is played again.
        flags["bot"] = trial.bot.name
    elif not game.moves and trial.options.rule_file:
        flags["rules"] = trial.options.rule_file[0]
    words = [word for flag, value in flags.items() for word in (f"--{flag}", str(value))]
    words += ["--course"] * (trial.options.course and not game.moves)
    command = command_line(["minesweeper", "bench", *words, "--show", *filter(None, [game.moves])])
    return {"avoidable_example": {"seed": game.seed, "command": command}}


def _show_game(args: Namespace) -> int:
    """Review the game of one seed, as `review` does for a player."""
    if args.against or args.out or args.scheduler:
        raise BadInput("--show reviews one game, so leave out --against, --out and --scheduler")
    with redirect_stdout(sys.stderr), _trial(args, args.rules, args.bot) as trial:
        minefield, moves = trial.deal(args.seed), args.show
        if not moves:
            game = play_game(trial.options, minefield, args.seed, trial.bot, record=True)
            moves = game.moves
            if game.forfeit:
                remark(f"{args.bot} forfeits seed {game.seed}: {game.forfeit}.")
    session = Session.using(Options(budget=args.budget), replayed(minefield, moves))
    if args.json:
        show_json(review(recorded(session), args.budget).to_json())
    elif player_revealed(session):
        show_played(session)
    else:
        show(draw(session.position))
        show(session.loss.cause if session.loss else "No square was revealed after the first.")
    return DONE


def _show(figures: dict[str, Any], trial: Trial, rival: Trial | None) -> None:
    rows, cols, mines = trial.size
    seeds = f"seeds {figures['seed']} to {figures['seed'] + figures['games'] - 1}"
    show(f"{rows} x {cols} with {count(mines, 'mine')}, first move {trial.first}, {seeds}")
    show(
        ("Won {wins:,} of {games:,}: {win_rate:.2%}".format_map(figures), "bold"),
        " (95% interval {interval[0]:.2%} to {interval[1]:.2%})".format_map(figures),
    )
    _show_details(figures, trial)
    if rival:
        against = figures["against"]
        show("\nOn the same deals {policy} won {wins:,}: {win_rate:.2%}".format_map(against))
        _show_details(against, rival)
        show(
            ("\nDifference: {difference:+.2%}".format_map(against), "bold"),
            " (paired 95% interval {interval[0]:+.2%} to {interval[1]:+.2%}; "
            "{split:,} games were won by just one of the two)".format_map(against),
        )


def _show_details(figures: dict[str, Any], trial: Trial) -> None:
    game, move = (f"{1000 * figures[key]:,.2f} ms" for key in ("seconds_per_game", "slowest_move"))
    guesses = f"{figures['guesses_per_game']:.2f} guesses"
    show(f"A game took {game} and {guesses} on average. The slowest move took {move}.")
    if (lost := figures["games"] - figures["wins"]) and (trial.bot or not trial.options.built_in):
        losses = "1 loss" if lost == 1 else f"{lost:,} losses"
        show(f"{figures['avoidable_losses']:,} of {losses} came while a square was certainly safe.")
    if example := figures["avoidable_example"]:
        show("  To see the game of seed {seed}, run: {command}".format_map(example))
    if first := figures["first_forfeit"]:
        games = count(figures["forfeits"], "game")
        show(f"It forfeited {games} by an illegal, malformed or late move.")
        show("  The first has seed {seed}: {cause}.".format_map(first))
