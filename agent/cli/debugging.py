"""The debugger's flag, and its answers as text. `solve`, `why-not` and `play` share them."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from agent.cli import options
from agent.cli.output import show
from agent.debug.profile import Profile
from agent.debug.why_not import Verdict, why_not_now
from agent.engine.api import WATCHABLE, did_you_mean
from agent.errors import BadInput
from agent.game.position import Position, square_id
from agent.play.session import Session
from agent.play.solving import before_firings, profile_of
from agent.views.terminal import draw, window_around
from rules.kit.words import joined


def watchable(text: str) -> frozenset[str]:
    """From "rules,facts", or "all"."""
    kinds = text.lower().replace(",", " ").split()
    for kind in kinds or [text]:
        if kind not in (*WATCHABLE, "all"):
            advice = did_you_mean(kind, WATCHABLE) or f"write some of {','.join(WATCHABLE)}, or all"
            raise ArgumentTypeError(f"{kind!r} cannot be watched; {advice}")
    return frozenset(WATCHABLE if "all" in kinds else kinds)


def add_watch(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--watch",
        type=watchable,
        default=frozenset(),
        metavar="WHAT",
        help=f"trace some of {','.join(WATCHABLE)}, or all, on standard error",
    )


def show_verdict(verdict: Verdict, position: Position) -> None:
    show(("  line  matches  condition", "bold"))
    for index, (text, line, matches) in enumerate(verdict.conditions):
        blocks = index == verdict.blocked_by
        row = f"{'>' if blocks else ' '}{line or '-':>5} {matches:>8,}  {text}"
        show((row, "red") if blocks else row)
    show(f"\n{verdict.why}")
    if squares := verdict.squares:
        show("\n", draw(position, {}, squares, window_around(position, squares)))


def show_profile(profile: Profile) -> None:
    rows = [(rule, f"{n:,}", f"{moves:,}", seconds) for rule, n, moves, seconds in profile.rows]
    rows.append(("(matching)", "", "", profile.matching))
    width = max(len(row[0]) for row in rows)
    show((f"{'rule':<{width}}  firings    moves         ms", "bold"))
    for rule, firings, moves, seconds in rows:
        show(f"{rule:<{width}} {firings:>8} {moves:>8} {seconds * 1000:>10.1f}")


class DebugCommands:
    """Those of `play`. `game` gives the session that is being played."""

    HELP = """\
why-not RULE     say why a rule does not fire; add ROW COL to ask about one square
watch WHAT       trace rules, facts, activations or all, until `unwatch`
break RULE       stop the engine before that rule; with ROW COL, before that square changes
unbreak          drop those breakpoints
profile          time the rules on a copy of this game"""

    def __init__(self, game: Callable[[], Session]) -> None:
        self._game = game
        self.commands: dict[str, Callable[[str], None]] = {
            "why-not": self._why_not,
            "watch": lambda rest: self._watch(self._game().trace.kinds | watchable(rest or "all")),
            "unwatch": lambda rest: self._watch(
                self._game().trace.kinds - watchable(rest or "all")
            ),
            "break": self._break,
            "unbreak": self._unbreak,
            "profile": self._profile,
        }

    def _square(self, text: str) -> int:
        return square_id(options.square(text), self._game().game.grid)

    def _why_not(self, rest: str) -> None:
        rule, square = [*rest.split(maxsplit=1), "", ""][:2]
        if not rule:
            raise BadInput("name a rule: `why-not RULE`, or `why-not RULE ROW COL`")
        verdict = why_not_now(self._game(), rule, self._square(square) if square else None)
        show_verdict(verdict, self._game().position)

    def _watch(self, kinds: frozenset[str]) -> None:
        self._game().trace.kinds = kinds
        show(f"Watching {joined([kind for kind in WATCHABLE if kind in kinds]) or 'nothing'}.")

    def _break(self, rest: str) -> None:
        session = self._game()
        points = session.breakpoints
        if rest:
            is_square = rest.lstrip("( ")[:1].isdigit()
            session.set_breakpoint(options.square(rest) if is_square else rest)
        squares = [str(session.game.grid.pair(square)) for square in sorted(points.squares)]
        named = joined([*sorted(points.rules), *squares])
        show(f"`engine on` stops at {named}." if named else "You have set no breakpoint.")

    def _unbreak(self, _: str) -> None:
        self._game().breakpoints.rules.clear()
        self._game().breakpoints.squares.clear()
        self._break("")

    def _profile(self, _: str) -> None:
        show_profile(profile_of(self._game().setup, before_firings(self._game())))
