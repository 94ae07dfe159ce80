"""Find the certain squares, the exact odds and the best move of a position."""

from argparse import Namespace

from agent.cli import arguments, inputs
from agent.cli.analysis_text import Report
from agent.cli.output import (
    BAD_INPUT,
    DONE,
    NEGATIVE,
    complain,
    error_record,
    remark,
    show_json,
)
from agent.errors import BadInput
from agent.files import refuse_overwrite, write_bytes
from agent.game.minefield import Puzzle, position_of
from agent.game.position import Square, square_id
from agent.play.analysis import Analysis, Reason, analyse
from agent.play.analysis.flags import WrongFlags
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.survey import limits

EXAMPLES = """
minesweeper analyse position.txt --mines 10
minesweeper analyse screenshot.png --svg odds.svg
minesweeper analyse game.mine --square 3,4
"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, directories or -")
    parser.add_argument("--svg", metavar="FILE", help="save a heat map of the one position")
    parser.add_argument(
        "--square", type=arguments.square, metavar="R,C", help="explain this square alone"
    )
    arguments.add_force(parser)
    arguments.add_ignore_flags(parser)
    arguments.add_budget(parser)
    inputs.add_reading(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    sources = inputs.sources(args.paths)
    boards = [each for source in sources for each in inputs.boards(source, args, partial=True)]
    if args.svg and len(boards) > 1:
        raise BadInput(f"--svg draws one position, and there are {len(boards)}")
    if args.svg and not args.force:
        refuse_overwrite(args.svg)
    status = DONE
    for number, (label, board) in enumerate(boards):
        try:
            if isinstance(board, BadInput):
                raise board
            status = max(status, _report(label, board, bool(number), args))
        except BadInput as error:
            complain(error)
            if args.json:
                show_json(error_record(label, error) | _flags_at_fault(error, board))
            status = BAD_INPUT
    return status


def _report(label: str, board: Puzzle, follows: bool, args: Namespace) -> int:
    with inputs.naming(label):
        analysis = analyse(board, budget=args.budget)
        reasons = _reasons_for(args.square, analysis, args.budget) if args.square else None
    if args.json:
        show_json({"file": label, **analysis.to_json(reasons)})
    else:
        report, title = Report(analysis), "\n" * follows + label
        if reasons is None:
            report.board(title, analysis.best, "best move")
            report.whole()
        else:
            report.board(title, args.square, "this square")
            report.square(args.square, reasons)
    if args.svg:
        write_bytes(args.svg, analysis.to_svg().encode(), args.force)
    if analysis.over_budget:
        remark(
            f"{label}: counting takes more than {limits(args.budget)}, so there are no exact "
            "odds, and more squares may be certain; --budget sets the steps"
        )
    return NEGATIVE if analysis.over_budget else DONE


def _reasons_for(square: Square, analysis: Analysis, budget: int) -> dict[Square, Reason]:
    """A proven flag is explained from the numbers alone."""
    position = analysis.position
    at = square_id(square, position.grid)
    if position.status[at] not in (UNKNOWN, FLAGGED_MINE):
        raise BadInput(f"--square asks about a hidden square, and {square} is already revealed")
    if at in analysis.flags.proven:
        analysis = analyse(position.without_flags(), budget=budget)
    return analysis.explain(*square)


def _flags_at_fault(error: BadInput, board: Puzzle | BadInput) -> dict[str, object]:
    cause = error.__context__
    if isinstance(cause, WrongFlags) and not isinstance(board, BadInput):
        return {"flags": cause.flags.to_json(position_of(board))}
    return {}
