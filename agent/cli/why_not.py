"""Say why a rule does not fire, and which squares came nearest."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from agent.cli import inputs, options
from agent.cli.debugging import show_verdict
from agent.cli.output import DONE, opened, remark, show, show_json
from agent.debug.names import rule_named
from agent.debug.why_not import Past, run_watching, why_not
from agent.game.minefield import playable, position_of
from agent.game.position import Position, square_id
from agent.play.session import Session
from rules.kit.words import count


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("rule", metavar="RULE", help="its name, such as all-safe")
    add("path", metavar="PATH", help="a minefield or a position, or - for standard input")
    add("--square", type=options.square, metavar="R,C", help="look at this square only")
    add(
        "--after",
        type=options.whole(0, 10**9),
        metavar="N",
        help="firings to make first (default: until the rules stop)",
    )
    options.add_switches(parser)
    options.add_start(parser)
    options.add_engine(parser)
    inputs.add_reading(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    board = inputs.one_board(args.path, args)
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        setup = options.recipe_of(args, args.guess, not args.no_combinations)
        rule = rule_named(args.rule, setup.rules)
        with inputs.naming(args.path):
            grid = position_of(board).grid
            square = args.square and square_id(args.square, grid)
            if isinstance(board, Position) and not args.after:
                position, engine, past, fired = board, setup.start(board), Past(), 0
            else:
                session = Session.using(setup, playable(board), args.start)
                if session.start:
                    remark(opened(*session.starts))
                past = run_watching(session, rule, args.after)
                position, engine, fired = session.position, session.engine, len(session.firings)
            verdict = why_not(engine, setup, rule, square, past)
    if args.json:
        show_json({**verdict.to_json(grid), "after": fired})
        return DONE
    show((rule, "bold"), f" in {verdict.file}, after {count(fired, 'firing')}:")
    show_verdict(verdict, position)
    if verdict.state == "blocked" and args.after is None and (past.outcome or past.nearest):
        remark(f"--after {past.nearest} asks at an earlier point.")
    return DONE
