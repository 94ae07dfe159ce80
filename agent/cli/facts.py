"""Print the facts in the engine's working memory, as Jess does."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from itertools import islice

from agent.cli import arguments, inputs
from agent.cli.debugging import add_watch
from agent.cli.output import DONE, opened, remark, show, show_json
from agent.debug.trace import Trace
from agent.engine.api import Activation, Engine, FactRecord
from agent.engine.dump import activation_json, activation_line, fact_json, fact_line
from agent.game.minefield import playable
from agent.game.position import Position
from agent.play.session import Session
from rules.kit.words import count

EXAMPLES = """
minesweeper facts game.mine
minesweeper facts game.mine --after 2 --agenda
"""


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help="a minefield or a position, or - for standard input")
    add(
        "--after",
        type=arguments.whole(0, 10**9),
        default=0,
        metavar="N",
        help="let the rules fire N times first",
    )
    add("--agenda", action="store_true", help="also print the activations that are waiting to fire")
    add_watch(parser)
    arguments.add_start(parser)
    arguments.add_engine(parser)
    inputs.add_reading(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    board = inputs.one_board(args.path, args)
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        options = arguments.engine_options(args)
        with inputs.naming(args.path):
            if isinstance(board, Position) and not args.after:
                engine = Trace(options.watch).follow(options.start(board), options.rules, lambda: 0)
            else:
                engine = _engine_after(
                    Session.using(options, playable(board), args.start), args.after
                )
            facts, agenda = engine.facts(), engine.agenda() if args.agenda else None
    if args.json:
        for record in [*map(fact_json, facts), *map(activation_json, agenda or ())]:
            show_json(record)
    else:
        show_facts(facts)
        if agenda is not None:
            show()
            show_agenda(agenda)
    return DONE


def _engine_after(session: Session, firings: int) -> Engine:
    if session.start:
        remark(opened(*session.starts))
    fired = sum(1 for _ in islice(session.run(), firings))
    if fired < firings:
        remark(f"The game was {session.outcome or 'stalled'} after {count(fired, 'firing')}.")
    return session.engine


def show_facts(facts: list[FactRecord]) -> None:
    show("\n".join([*map(fact_line, facts), f"For a total of {count(len(facts), 'fact')}."]))


def show_agenda(agenda: list[Activation]) -> None:
    total = f"For a total of {count(len(agenda), 'activation')}."
    show(
        "\n".join(
            ["Agenda, next first (salience, rule, facts):", *map(activation_line, agenda), total]
        )
    )
