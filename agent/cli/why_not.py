"""Say why a rule does not fire, and which squares came nearest."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from agent.cli import arguments, inputs
from agent.cli.debugging import show_verdict
from agent.cli.output import DONE, opened, remark, show, show_json
from agent.debug.why_not import Past, rule_named, run_watching, why_not
from agent.game.minefield import playable, position_of
from agent.game.position import Position, square_id
from agent.play.session import Session
from rules.kit.words import count

EXAMPLES = """
minesweeper why-not all-mines testcases/1-subset.mine --after 0
minesweeper why-not my-rule game.mine --rules mine.clp --square 2,3
"""


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("rule", metavar="RULE", help="the name of the rule, such as all-safe")
    add("path", metavar="PATH", help="a minefield or a position, or - for standard input")
    add("--square", type=arguments.square, metavar="R,C", help="ask about this square only")
    add(
        "--after",
        type=arguments.whole(0, 10**9),
        metavar="N",
        help="let N rules fire first (default: play until the rules stop)",
    )
    arguments.add_switches(parser)
    arguments.add_start(parser)
    arguments.add_engine(parser)
    inputs.add_reading(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    board = inputs.one_board(args.path, args)
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        options = arguments.engine_options(args, args.guess, not args.no_combinations)
        rule = rule_named(args.rule, options.rules)
        with inputs.naming(args.path):
            grid = position_of(board).grid
            square = args.square and square_id(args.square, grid)
            if isinstance(board, Position) and not args.after:
                position, engine, past, fired = board, options.start(board), Past(), 0
            else:
                session = Session.using(options, playable(board), args.start)
                if session.start:
                    remark(opened(*session.starts))
                past = run_watching(session, rule, args.after)
                position, engine, fired = session.position, session.engine, len(session.firings)
            verdict = why_not(engine, options, rule, square, past)
    if args.json:
        show_json({**verdict.to_json(grid), "after": fired})
        return DONE
    show((rule, "bold"), f" in {verdict.file}, after {count(fired, 'firing')}:")
    show_verdict(verdict, position)
    if verdict.state == "blocked" and args.after is None and (past.outcome or past.nearest):
        remark(f"To ask at an earlier point of the game, add --after {past.nearest}.")
    return DONE
