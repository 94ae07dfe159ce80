"""Play in the terminal, and let the engine help."""

import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable

from agent.cli import arguments, inputs
from agent.cli.debugging import add_watch, show_profile, show_verdict, watchable
from agent.cli.facts import show_agenda, show_facts
from agent.cli.output import DONE, complain, opened, show, show_firing
from agent.cli.practice import practise
from agent.cli.prompt import commands, first_word
from agent.cli.review import show_played
from agent.engine.api import WATCHABLE
from agent.errors import BadInput, MinesweeperError
from agent.formats.writing import save
from agent.game.firing import Firing, chains
from agent.game.game import Starts
from agent.game.minefield import PRESETS, Minefield
from agent.game.position import Position, Square
from agent.play.generate import new
from agent.play.session import Mode, Session
from agent.play.solving import profile_of
from agent.play.stalls import Stop
from agent.views.terminal import draw
from rules.kit.words import count, joined, listing

EXAMPLES = """
minesweeper play                          # a new beginner field
minesweeper play game.mine --rules my.py
minesweeper play puzzles/                 # make one certain move in each
"""

HELP = """\
reveal ROW COL   (r) reveal a square; on a number with all its flags, reveal its neighbours
flag ROW COL     (f) flag a square, or lift its flag
engine on|off    while the engine is on, the rules play after each of your moves
step             (s) fire one rule
hint             (h) show the next move and its reason, without playing it
combinations     (c) try all combinations now
until ROW COL    let the rules play until that square is about to change
anyway           go on after the engine has stopped at a flag that is not proven
facts, agenda    list the facts in working memory, or the waiting activations
undo, redo       (u) take back your last command and what the engine did after it, or redo it
save FILE        save the game; add --force to overwrite a file
open FILE        play another minefield
new [PRESET]     deal a field that needs no guess: beginner, intermediate or expert
why-not RULE     say why a rule does not fire; add ROW COL to ask about one square
watch WHAT       trace rules, facts, activations or all, until you type `unwatch`
break RULE       stop the engine before that rule; `break ROW COL` stops before that square changes
unbreak          remove your breakpoints
profile          time the rules on a copy of this game
help, quit"""

_SHORT = {"r": "reveal", "f": "flag", "s": "step", "h": "hint", "c": "combinations", "u": "undo"}


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "path",
        nargs="?",
        metavar="PATH",
        help="a minefield, or a directory of puzzles (default: a new beginner field)",
    )
    add("--seed", type=arguments.whole(0), metavar="S", help="the seed of the new field")
    arguments.add_start(parser)
    arguments.add_engine(parser)
    add_watch(parser)
    inputs.add_reading(parser)


def run(args: Namespace) -> int:
    if args.path == "-":
        raise BadInput("play reads your commands from standard input, so give the field as a file")
    if args.path and os.path.isdir(args.path):
        return practise(args)
    if args.path:
        minefield = inputs.one_minefield(args.path, args)
    else:
        minefield = new(*PRESETS["beginner"], seed=args.seed, start=args.start, no_guess=True)
    terminal = _Terminal(args)
    terminal.begin(minefield, args.start)
    show("Type `help` for the commands.")
    for line in commands():
        try:
            terminal.execute(line)
        except (MinesweeperError, ArgumentTypeError) as error:
            complain(error)
    return DONE


class _Terminal:
    """Passes the player's commands to a session, and shows what happens."""

    def __init__(self, args: Namespace) -> None:
        self._options, self._args = arguments.engine_options(args), args
        self._engine_on = False
        self._was_on = False  # whether the engine was on when it last stopped
        self._stopped: tuple[Mode, Square | None] = "run", None  # what `anyway` repeats
        square = arguments.square
        self._commands: dict[str, Callable[[str], None]] = {
            "reveal": lambda rest: self._act(lambda: self.session.reveal(*square(rest))),
            "flag": lambda rest: self._act(lambda: self.session.flag(*square(rest))),
            "engine": self._switch,
            "step": lambda _: self._play("step"),
            "combinations": lambda _: self._play("combinations"),
            "try": lambda _: self._play("combinations"),
            "until": lambda rest: self._play("run", square(rest)),
            "anyway": self._go_on_anyway,
            "hint": self._hint,
            "facts": lambda _: show_facts(self.session.engine.facts()),
            "agenda": lambda _: show_agenda(self.session.engine.agenda()),
            "undo": lambda _: self._undo_or_redo(forward=False),
            "redo": lambda _: self._undo_or_redo(forward=True),
            "save": self._save,
            "open": lambda rest: self._open(inputs.one_minefield(_path(rest), args)),
            "new": self._new,
            "why-not": self._why_not,
            "watch": lambda rest: self._watch(rest, on=True),
            "unwatch": lambda rest: self._watch(rest, on=False),
            "break": self._break,
            "unbreak": self._unbreak,
            "profile": self._profile,
            "help": lambda _: show(HELP),
            "": lambda _: self._show_board(),
        }

    def begin(self, minefield: Minefield, start: Starts = None, breaks: Iterable[str] = ()) -> None:
        """Start a game, with breakpoints on the rules in `breaks`."""
        self.session = Session.using(self._options, minefield, start, listen=True)
        self.session.breakpoints.rules.update(breaks)
        self.session.game.timed = sys.stdin.isatty()
        if self.session.starts:
            show(opened(*self.session.starts))
        self._act(lambda: None)

    def execute(self, line: str) -> None:
        word, rest = first_word(line)
        command = self._commands.get(_SHORT.get(word.lower(), word.lower()))
        if command is None:
            raise BadInput(f"there is no command {word!r}. Type `help` for a list")
        command(rest)

    def _act(self, action: Callable[[], None]) -> None:
        """Do the action, and run the engine if it is on. One `undo` takes both back."""
        session, was_over = self.session, self.session.outcome
        try:
            action()
            if session.trace.kinds:
                session.engine.upcoming()  # Reading the engine makes it trace a click now.
            if self._engine_on:
                self._advance("run")
        finally:
            session.game.pause()
        self._show_board(review=not was_over)

    def _play(self, mode: Mode, until: Square | None = None, anyway: bool = False) -> None:
        self._act(lambda: self._advance(mode, until, anyway))

    def _advance(self, mode: Mode, until: Square | None = None, anyway: bool = False) -> None:
        """Let the rules play, and show what they did and why they stopped."""
        session = self.session
        narrator, before = _Narrator(session), session.position
        firings = session.advance(mode, until=until, anyway=anyway)
        if mode == "run":
            narrator.show_run(firings)
        else:
            for firing in firings:
                narrator.show_one(firing, before)
                show()
        if not (stop := session.stop):
            return
        if stop.kind not in ("stalled", "halted"):
            self._stopped, self._was_on = (mode, until), self._engine_on
            self._engine_on = False
        if mode == "run" or not self._engine_on:  # Otherwise the run that follows reports it.
            _show_stop(stop)

    def _go_on_anyway(self, _: str) -> None:
        if not (self.session.stop and self.session.stop.kind == "doubt"):
            raise BadInput("`anyway` is only for when the engine has asked about a flag")
        self._engine_on = self._was_on
        self._play(*self._stopped, anyway=True)

    def _switch(self, state: str) -> None:
        if state.lower() not in ("on", "off"):
            raise BadInput("type `engine on` or `engine off`")
        self._engine_on = state.lower() == "on"
        self._act(lambda: None)

    def _hint(self, _: str) -> None:
        if not (advice := self.session.advice()):
            show(f"There is no hint, because the game is {self.session.outcome or 'stalled'}.")
            return
        if advice.doubt and not advice.doubt.wrong:  # A wrong flag is named in the reason.
            show((advice.doubt.text, "yellow"))
        for derivation in advice.chain:
            show_firing(derivation)
        show_firing(advice.firing, self.session.position)

    def _undo_or_redo(self, forward: bool) -> None:
        if not self.session.game.to_pause(forward):
            raise BadInput(f"there is nothing to {'redo' if forward else 'undo'}")
        self._show_board()

    def _save(self, rest: str) -> None:
        name = rest.removesuffix("--force").removeprefix("--force")
        lost = save(self.session.minefield, _path(name), force=name != rest)
        show(f"Saved {_path(name)}.", f" Its format cannot hold {listing(lost)}." if lost else "")

    def _open(self, minefield: Minefield) -> None:
        self._options = self._options.changed(watch=self.session.trace.kinds)
        self.begin(minefield, breaks=self.session.breakpoints.rules)

    def _new(self, preset: str) -> None:
        if (size := PRESETS.get(preset.lower() or "beginner")) is None:
            raise BadInput(f"there is no preset {preset!r}. They are {listing(list(PRESETS))}")
        self._open(new(*size, no_guess=True))

    def _why_not(self, rest: str) -> None:
        rule, place = first_word(rest)
        if not rule:
            raise BadInput("type `why-not RULE`, or `why-not RULE ROW COL`")
        verdict = self.session.why_not(rule, arguments.square(place) if place else None)
        show_verdict(verdict, self.session.position)

    def _watch(self, rest: str, on: bool) -> None:
        trace, kinds = self.session.trace, watchable(rest or "all")
        trace.kinds = trace.kinds | kinds if on else trace.kinds - kinds
        watched = [kind for kind in WATCHABLE if kind in trace.kinds]
        show(f"Watching {joined(watched) or 'nothing'}.")

    def _break(self, rest: str) -> None:
        """Set a breakpoint if one is given, and list them all."""
        points, grid = self.session.breakpoints, self.session.game.grid
        if rest:
            is_square = rest.lstrip("( ")[:1].isdigit()
            self.session.set_breakpoint(arguments.square(rest) if is_square else rest)
        squares = [str(grid.pair(square)) for square in sorted(points.squares)]
        named = joined([*sorted(points.rules), *squares])
        show(f"`engine on` stops at {named}." if named else "You have no breakpoints.")

    def _unbreak(self, _: str) -> None:
        self.session.breakpoints.rules.clear()
        self.session.breakpoints.squares.clear()
        self._break("")

    def _profile(self, _: str) -> None:
        show_profile(profile_of(self.session.options, self.session.before_firings()))

    def _show_board(self, review: bool = False) -> None:
        session, loss = self.session, self.session.loss
        show(draw(session.position, {loss.square: "X"} if loss else None))
        if review and session.outcome:
            show_played(session)
        if loss:
            show((f"Lost. {loss.cause}", "bold red"), " Type `undo` to go back.")
        elif session.outcome:
            show(("Solved.", "bold green"))
        else:
            left = count(session.game.mines - session.game.flags, "mine")
            show(f"{left} left. The engine is {'on' if self._engine_on else 'off'}.")


class _Narrator:
    """Shows the firings of one command. A derivation is shown only if a move builds on it."""

    def __init__(self, session: Session) -> None:
        self._deriving = [firing for firing in session.firings if firing.derived]
        self._derived = {each.fact for firing in self._deriving for each in firing.derived}
        self._unshown: set[int] = set()  # the steps of derivations

    def show_one(self, firing: Firing, before: Position | None = None) -> None:
        """Show a firing, after the derivations that it builds on."""
        if firing.squares and not self._derived.isdisjoint(firing.facts):
            for link in chains([*self._deriving, firing])[len(self._deriving)]:
                if self._deriving[link].is_derivation:
                    self._unshown.discard(self._deriving[link].step)
                    show_firing(self._deriving[link])
        show_firing(firing, before)

    def show_run(self, firings: Iterable[Firing]) -> None:
        """Show each firing as soon as it is made."""
        for firing in firings:
            if firing.is_derivation:
                self._unshown.add(firing.step)
            else:
                self.show_one(firing)
            if firing.derived:
                self._deriving.append(firing)
                self._derived.update(each.fact for each in firing.derived)
        if self._unshown:
            unshown = count(len(self._unshown), "derivation")
            show((f"Folded away: {unshown} that led to no move.", "dim"))


def _show_stop(stop: Stop) -> None:
    """Say why the engine stopped, and what the player can type next."""
    lift = "Type `flag ROW COL` to lift a flag"
    match stop.kind:
        case "breakpoint":
            show(f"{stop.cause} Type `step` or `engine on` to go on.")
        case "doubt":
            show((f"{stop.cause} {lift}, or `anyway` to go on.", "yellow"))
        case "conflict":
            show((f"{stop.cause} {lift}.", "yellow"))
        case "halted":
            show(f"{stop.cause} The engine goes on after your next move.")
        case "stalled":
            show(f"The engine has stalled. {stop.cause} Make a move, or type `hint`.")


def _path(text: str) -> str:
    path = os.path.expanduser(text.strip().strip("\"'"))
    if path in ("", "-"):
        raise BadInput("give the name of a file after the command")
    return path
