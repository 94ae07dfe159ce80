"""The --watch flag and the debugger's tables, which several commands share."""

from argparse import ArgumentTypeError

from agent.cli.arguments import Parser
from agent.cli.output import show
from agent.debug.profile import Profile
from agent.debug.why_not import Verdict
from agent.engine.api import WATCHABLE, did_you_mean
from agent.game.position import Position
from agent.views.terminal import draw, window_around


def watchable(text: str) -> frozenset[str]:
    """Read what to watch from a text such as "rules,facts" or "all"."""
    kinds = text.lower().replace(",", " ").split()
    for kind in kinds or [text]:
        if kind not in (*WATCHABLE, "all"):
            advice = did_you_mean(kind, WATCHABLE) or f"choose from {', '.join(WATCHABLE)}, all"
            raise ArgumentTypeError(f"{kind!r} cannot be watched; {advice}")
    return frozenset(WATCHABLE if "all" in kinds else kinds)


def add_watch(parser: Parser) -> None:
    parser.more.add_argument(
        "--watch",
        type=watchable,
        default=frozenset(),
        metavar="WHAT",
        help=f"print a trace on standard error; WHAT is all, or a list from {','.join(WATCHABLE)}",
    )


def show_verdict(verdict: Verdict, position: Position) -> None:
    show(("  line  matches  condition", "bold"))
    for index, (text, line, matches) in enumerate(verdict.conditions):
        blocks = index == verdict.blocked_by
        row = f"{'>' if blocks else ' '}{line or '-':>5} {matches:>8,}  {text}"
        show((row, "red") if blocks else row)
    show(f"\n{verdict.why}")
    if squares := verdict.marked(position.grid):
        show("\n", draw(position, {}, squares, window_around(position, squares)))


def show_profile(profile: Profile) -> None:
    def ms(seconds: float | None) -> str:
        return "-" if seconds is None else f"{seconds * 1000:.1f}"

    rows = [("rule", "firings", "moves", "tried", "match ms", "action ms")]
    for row in profile.rows:
        counts = (
            f"{row.firings:,}",
            f"{row.moves:,}",
            "-" if row.tried is None else f"{row.tried:,}",
        )
        rows.append((row.rule, *counts, ms(row.matching), ms(row.seconds)))
    rows.append(("(shared)", "", "", "", ms(profile.shared), ""))
    widths = [max(map(len, column)) for column in zip(*rows)]
    head, *lines = (
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
    show((head, "bold"))
    show("\n".join(lines))
    for row in profile.rows:
        if row.advice:
            show(f"\n{row.advice}")
