"""Say why a rule does not fire, and which squares came nearest."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from agent.cli import arguments, inputs
from agent.cli.debugging import show_verdict
from agent.cli.output import DONE, opened, remark, show, show_json
from agent.debug.why_not import rule_named
from agent.play.why_not import ask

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
            answer = ask(options, rule, board, args.square, args.after, args.start)
    if answer.starts:
        remark(opened(*answer.starts))
    if args.json:
        show_json(answer.to_json())
        return DONE
    show((rule, "bold"), f"{answer.heading.removeprefix(rule)}:")
    show_verdict(answer.verdict, answer.position)
    if answer.earlier is not None:
        remark(f"To ask at an earlier point of the game, add --after {answer.earlier}.")
    return DONE
