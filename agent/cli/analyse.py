"""Find the certain squares, the exact odds and the best move of a position."""

from argparse import Namespace
from collections.abc import Iterable, Sequence

from agent.cli import arguments, inputs
from agent.cli.output import (
    BAD_INPUT,
    DONE,
    NEGATIVE,
    complain,
    error_record,
    opened,
    remark,
    show,
    show_json,
)
from agent.errors import BadInput
from agent.files import refuse_overwrite, write_bytes
from agent.game.minefield import Puzzle, position_of
from agent.game.position import EDGES, Position, Square, square_id
from agent.play.analysis import Analysis, Reason, analyse, resting_on, why_no_odds
from agent.play.analysis.flags import WrongFlags
from agent.play.analysis.reasons import distinct
from agent.views.svg import steps_svg
from agent.views.terminal import draw_odds, draw_proof
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.layouts import limits
from rules.kit.words import chance_of_mine, count, joined, listing, places, rounded

_GUESSES_SHOWN = 5

EXAMPLES = """
minesweeper analyse position.txt --mines 10
minesweeper analyse screenshot.png --svg odds.svg
minesweeper analyse game.mine --square 3,4 --svg proof.svg
"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="positions, minefields or screenshots; a directory of them; or - for standard input",
    )
    parser.add_argument(
        "--svg", metavar="FILE", help="save the odds, or the proof of --square, as a picture"
    )
    parser.add_argument(
        "--square",
        type=arguments.square,
        metavar="R,C",
        help="explain only this square, or compare it with the best move",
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
        raise BadInput(f"--svg can draw only one position, but {len(boards)} were given")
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
        proving = _proving(args.square, analysis, args.budget) if args.square else analysis
        reasons = proving.explain(*args.square) if args.square else None
    if args.json:
        record = {"file": label, **analysis.to_json(reasons)}
        if args.square and (comparison := analysis.compare(*args.square)):
            record["square"] = comparison.to_json()
        show_json(record)
    else:
        report, title = _TextReport(analysis), "\n" * follows + label
        if reasons is None:
            report.board(title, analysis.best, "best move")
            report.whole()
        else:
            report.board(title, args.square, "this square")
            report.square(args.square, reasons, proving.position)
    if args.svg:
        proofs = [reason.proof for reason in distinct((reasons or {}).values())]
        picture = steps_svg(proving.position, proofs) if proofs else analysis.to_svg()
        write_bytes(args.svg, picture.encode(), args.force)
    if analysis.over_budget:
        remark(
            f"{label}: counting takes more than {limits(args.budget)}, so there are no exact "
            "odds, and more squares may be certain. To count for longer, add a higher --budget."
        )
    return NEGATIVE if analysis.over_budget else DONE


def _proving(square: Square, analysis: Analysis, budget: int) -> Analysis:
    """Return the analysis that explains a square. A proven flag needs one without the flags."""
    position = analysis.position
    at = square_id(square, position.grid)
    if position.status[at] not in (UNKNOWN, FLAGGED_MINE):
        raise BadInput(f"--square needs a hidden square, but {square} is already revealed")
    if at in analysis.flags.proven:
        return analyse(position.without_flags(), budget=budget)
    return analysis


def _flags_at_fault(error: BadInput, board: Puzzle | BadInput) -> dict[str, object]:
    cause = error.__context__
    if isinstance(cause, WrongFlags) and not isinstance(board, BadInput):
        return {"flags": cause.flags.to_json(position_of(board))}
    return {}


class _TextReport:
    """Prints an analysis. The best move comes first, and no reason is given twice."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._shown: set[int] = set()

    def board(self, label: str, boxed: Square | None, legend: str) -> None:
        analysis = self._analysis
        show((label, "bold"), f": {_size(analysis.position)}")
        if analysis.start:
            show(opened(analysis.start))
        risks, chance = analysis.risks(), "Chance of a mine. " * analysis.exact
        if analysis.estimates:
            flat = (risk for row in analysis.estimates for risk in row)
            risks = {square: risk for square, risk in enumerate(flat) if risk is not None}
            chance = "ESTIMATED chance of a mine; only S and M are proved. "
        show(draw_odds(analysis.position, risks, boxed))
        doubt = "! in doubt, " * bool(analysis.position.doubt)
        show((f"{chance}S safe, M mine, F flag, {doubt}> {legend}.\n", "dim"))

    def whole(self) -> None:
        analysis, best = self._analysis, self._analysis.best
        if best in analysis.reasons:
            show(("Best move: ", "bold"), f"{best}, which is safe.")
            self.reasons(analysis.explain(*best).values(), analysis.position)
        else:
            show(("Best move: ", "bold"), f"{best or 'none'}. {analysis.why}")
            self._guesses()
        self._flags()
        if analysis.layouts is not None:
            show(("Layouts: ", "bold"), rounded(analysis.layouts))
        mines = count(len(analysis.mines), "mine")
        show(("Certain: ", "bold"), f"{len(analysis.safe)} safe, {mines}")
        self.reasons(analysis.reasons.values())

    def square(self, square: Square, reasons: dict[Square, Reason], before: Position) -> None:
        analysis = self._analysis
        position, grid = analysis.position, analysis.position.grid
        risk = analysis.risks().get(at := grid.id(*square))
        if reasons:
            verdict = "is a mine" if reasons[square].mine else "is safe"
        elif at in analysis.flags.unproven:
            verdict = (
                "has a flag that the numbers do not prove. To see its odds, add --ignore-flags"
            )
        elif at in position.doubt:
            verdict = "could not be read, so nothing is known about it"
        elif risk is not None:
            verdict = f"is not certain: it has {chance_of_mine(risk)}"
            if unproven := list(map(grid.pair, analysis.flags.unproven)):
                verdict += f", which {resting_on(unproven)}"
        else:
            lack = why_no_odds(position) or "counting would take more steps than --budget allows"
            verdict = f"was not proved safe or a mine, and there are no odds: {lack}"
        show((f"{square} {verdict}.", "bold"))
        self.reasons(reasons.values(), before)
        if comparison := analysis.compare(*square):
            _show_table(comparison.table)
            show((f"Verdict: {comparison.verdict}. ", "bold"), comparison.reason)

    def reasons(self, reasons: Iterable[Reason], before: Position | None = None) -> None:
        """If `before` is given, a proof from more than one number is also drawn on it."""
        for reason in reasons:
            if id(reason) not in self._shown:
                self._shown.add(id(reason))
                show(f"  {reason.rule}: {reason.why}", _assumption(reason))
                if before and reason.proof.pattern:
                    show("\n", draw_proof(before, reason.proof), "\n")

    def _guesses(self) -> None:
        analysis = self._analysis
        if len(analysis.candidates) > 1:
            show(("Guesses, the best first:", "bold"))
            _show_table(analysis.judge.table(_GUESSES_SHOWN))
        if analysis.fifty_fifties:
            sets = (joined(list(map(str, among))) for among in analysis.fifty_fifties)
            show(("50/50s: ", "bold"), "; also ".join(sets))
        if analysis.dead:
            dead = listing(list(map(str, analysis.dead)))
            show(("Dead squares, whose number is known in advance: ", "bold"), dead)

    def _flags(self) -> None:
        flags, grid = self._analysis.flags, self._analysis.position.grid
        if flags.unproven:
            where = places(flags.unproven, grid)
            show(
                ("Flags: ", "bold"),
                f"{len(flags.proven)} proven, {len(flags.unproven)} unproven: {where}. All are "
                "taken to be mines. To reason from the numbers alone, add --ignore-flags.",
            )
        elif flags.proven:
            show(("Flags: ", "bold"), f"{len(flags.proven)} proven, none unproven")


def _show_table(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows))
    for label, *cells in rows:
        show(
            "  ", label.ljust(first), *(cell.rjust(width + 2) for cell, width in zip(cells, widths))
        )


def _assumption(reason: Reason) -> tuple[str, str]:
    return f" [{resting_on(reason.assumes)}]" * bool(reason.assumes), "yellow"


def _size(position: Position) -> str:
    parts = [
        f"{position.rows} x {position.cols}",
        "no total of mines" if position.mines is None else count(position.mines, "mine"),
    ]
    if position.cut:
        parts.append(f"cut at the {joined([edge for edge in EDGES if edge in position.cut])}")
    if position.doubt:
        doubt = [str(position.grid.pair(square)) for square in sorted(position.doubt)]
        parts.append(f"with {listing(doubt)} in doubt")
    return ", ".join(parts)
