"""Play in the terminal, with the engine at hand."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module

from agent.cli import inputs, options
from agent.cli.debugging import DebugCommands, add_watch
from agent.cli.facts import show_agenda, show_facts
from agent.cli.narration import Narrator, show_advice, show_stop
from agent.cli.output import DONE, complain, opened, show
from agent.cli.review import show_played
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.formats.writing import save
from agent.game.game import Starts
from agent.game.minefield import PRESETS, Minefield
from agent.game.position import Square
from agent.play.making import new
from agent.play.session import Mode, Session
from agent.views.terminal import draw
from rules.kit.words import count, listing

HELP = f"""\
reveal ROW COL   (r) reveal a square; on a number with all its flags, those around it
flag ROW COL     (f) flag a square, or lift its flag
engine on|off    while it is on, the rules play on from each of your moves
step             (s) fire one rule
hint             (h) show the next move and its reason, and do not play it
combinations     (c) try all combinations now
until ROW COL    let the rules play until that square is about to change
anyway           go on when the engine has stopped at a flag that is not proven
facts, agenda    dump working memory, or the waiting activations
undo, redo       (u) take back your last command, with what the engine did after it
save FILE        add --force to overwrite
open FILE        play another minefield
new [PRESET]     deal a field that needs no guess: beginner, intermediate or expert
{DebugCommands.HELP}
help, quit"""

_SHORT = {"r": "reveal", "f": "flag", "s": "step", "h": "hint", "c": "combinations", "u": "undo"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="default: a new beginner field")
    parser.add_argument("--seed", type=options.whole(0), metavar="S", help="for that new field")
    options.add_start(parser)
    options.add_engine(parser)
    add_watch(parser)
    inputs.add_reading(parser)


def run(args: Namespace) -> int:
    if args.path == "-":
        raise BadInput("play reads its commands from standard input, so the field must be a file")
    if args.path:
        minefield = inputs.one_minefield(args.path, args)
    else:
        minefield = new(*PRESETS["beginner"], seed=args.seed, start=args.start, no_guess=True)
    game = _Game(options.recipe_of(args), args)
    game.begin(minefield, args.start)
    show("Type `help` for the commands.")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives input() a history
    while True:
        try:
            line = input("> ").strip()
        except EOFError:
            show()
            return DONE
        if not sys.stdin.isatty():
            show(line)
        if line.lower() in ("quit", "q", "exit"):
            return DONE
        try:
            game.obey(line)
        except (MinesweeperError, ArgumentTypeError) as error:
            complain(error)


class _Game:
    def __init__(self, setup: Options, args: Namespace) -> None:
        self._setup, self._args = setup, args
        self._engine_on = self._was_on = False  # now, and before the last stop
        self._stopped: tuple[Mode, Square | None] = "run", None  # what `anyway` repeats
        self._debug = DebugCommands(lambda: self.session)
        self._commands: dict[str, Callable[[str], None]] = {
            "reveal": lambda rest: self._act(lambda: self.session.reveal(*options.square(rest))),
            "flag": lambda rest: self._act(lambda: self.session.flag(*options.square(rest))),
            "engine": self._switch,
            "step": lambda _: self._play("step"),
            "combinations": lambda _: self._play("combinations"),
            "try": lambda _: self._play("combinations"),
            "until": lambda rest: self._play("run", options.square(rest)),
            "anyway": self._go_on_anyway,
            "hint": self._hint,
            "facts": lambda _: show_facts(self.session.engine.facts()),
            "agenda": lambda _: show_agenda(self.session.engine.agenda()),
            "undo": lambda _: self._travel(forward=False),
            "redo": lambda _: self._travel(forward=True),
            "save": self._save,
            "open": lambda rest: self._open(inputs.one_minefield(_path(rest), self._args)),
            "new": self._new,
            "help": lambda _: show(HELP),
            "": lambda _: self._show_board(),
            **self._debug.commands,
        }

    def begin(self, minefield: Minefield, start: Starts = None, breaks: Iterable[str] = ()) -> None:
        self.session = Session.using(self._setup, minefield, start, listen=True)
        self.session.breakpoints.rules.update(breaks)
        self.session.game.timed = sys.stdin.isatty()
        if self.session.starts:
            show(opened(*self.session.starts))
        self._act(lambda: None)

    def _open(self, minefield: Minefield) -> None:
        self._setup = self._setup.changed(watch=self.session.trace.kinds)
        self.begin(minefield, breaks=self.session.breakpoints.rules)

    def obey(self, line: str) -> None:
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        command = self._commands.get(_SHORT.get(word.lower(), word.lower()))
        if command is None:
            raise BadInput(f"there is no command {word!r}; `help` lists them")
        command(rest)

    def _act(self, action: Callable[[], None]) -> None:
        session, was_over = self.session, self.session.outcome
        try:
            action()
            if session.trace.kinds:
                session.engine.upcoming()  # so that a click is traced now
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
        narrator, before = Narrator(session), session.position
        firings = session.advance(mode, until=until, anyway=anyway)
        if mode == "run":
            narrator.follow(firings)
        else:
            for firing in firings:
                narrator.tell(firing, before)
                show()
        if not (stop := session.stop):
            return
        if stop.kind not in ("stalled", "halted"):
            self._stopped, self._was_on = (mode, until), self._engine_on
            self._engine_on = False
        if mode == "run" or not self._engine_on:  # Or else the run that follows reports it.
            show_stop(stop)

    def _go_on_anyway(self, _: str) -> None:
        if not (self.session.stop and self.session.stop.kind == "doubt"):
            raise BadInput(
                "the engine has not stopped at an unproven flag, so `anyway` does nothing"
            )
        self._engine_on = self._was_on
        self._play(*self._stopped, anyway=True)

    def _switch(self, state: str) -> None:
        if state.lower() not in ("on", "off"):
            raise BadInput("say `engine on` or `engine off`")
        self._engine_on = state.lower() == "on"
        self._act(lambda: None)

    def _hint(self, _: str) -> None:
        if advice := self.session.advice():
            show_advice(advice, self.session.position)
        else:
            show(f"There is no move to hint at: the game is {self.session.outcome or 'stalled'}.")

    def _travel(self, forward: bool) -> None:
        if not self.session.game.to_pause(forward):
            raise BadInput(f"there is nothing to {'redo' if forward else 'undo'}")
        self._show_board()

    def _save(self, rest: str) -> None:
        bare = rest.removesuffix("--force").removeprefix("--force")
        lost = save(self.session.minefield, _path(bare), force=bare != rest)
        show(
            f"Saved {_path(bare)}." + (f" Its format cannot hold {listing(lost)}." if lost else "")
        )

    def _new(self, preset: str) -> None:
        if (size := PRESETS.get(preset.lower() or "beginner")) is None:
            raise BadInput(f"the presets are {listing(list(PRESETS))}")
        self._open(new(*size, no_guess=True))

    def _show_board(self, review: bool = False) -> None:
        session = self.session
        loss, referee = session.loss, session.game
        show(draw(session.position, {loss.square: "X"} if loss else None))
        if review and session.outcome:
            show_played(session)
        if loss:
            show((f"Lost. {loss.cause}", "bold red"), " `undo` goes back.")
        elif session.outcome:
            show(("Solved.", "bold green"))
        else:
            left = count(referee.mines - referee.flags, "mine")
            show(f"{left} left. The engine is {'on' if self._engine_on else 'off'}.")


def _path(text: str) -> str:
    path = os.path.expanduser(text.strip().strip("\"'"))
    if path in ("", "-"):
        raise BadInput("name a file")
    return path
