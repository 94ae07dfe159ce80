"""How the commands print. Results go to standard output, and all else to standard error."""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Timer
from typing import TYPE_CHECKING, Any, TextIO

from rich.text import Text

from agent import _startup
from agent.game import game
from agent.game.firing import Firing, chains
from agent.game.position import Position, Square
from agent.play.solving import Result
from agent.views.terminal import draw, draw_proof, window_around
from rules.kit.words import count, joined

if TYPE_CHECKING:
    from rich.live import Live

# The exit statuses. A shell adds 128 to the number of the signal that ended a program.
DONE, NEGATIVE, BROKEN_PIPE = 0, 1, 141
BAD_INPUT, INTERRUPTED = _startup.BAD_INPUT, _startup.INTERRUPTED

_QUIET_SECONDS = 0.5
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def prepare_streams() -> None:
    """Make sure that the three standard streams exist, and that they accept any character."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:  # It was closed before the program started.
            setattr(sys, name, io.TextIOWrapper(_ClosedStream(number), "utf-8", "backslashreplace"))
        elif isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")


class _ClosedStream(io.FileIO):
    """Stands in for a closed standard stream. Reading input or writing a result is an error.

    Notes for standard error are dropped, since the command can do its work without them.
    """

    def __init__(self, number: int) -> None:
        # The null device takes the free descriptor, so that no file opened later can get it.
        super().__init__(os.open(os.devnull, os.O_RDWR), "r+", closefd=False)
        os.set_inheritable(self.fileno(), True)
        self._is_stderr = number == 2

    def read(self, size: int | None = -1) -> bytes:
        raise OSError(errno.EBADF, "standard input is closed")

    def write(self, data: Any) -> int:
        if self._is_stderr:
            return len(data)
        raise OSError(errno.EBADF, "standard output is closed")


def flush_or_discard(stream: TextIO) -> None:
    """Write what the stream still holds, or else drop it, so that Python does not try at exit."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def plain(text: object) -> str:
    """Return the text with its control codes spelled out, so that a terminal ignores them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def in_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def show(*parts: str | Text | tuple[str, str]) -> None:
    """Print one line, or a board. A part that is a pair holds some text and its style."""
    if not in_colour():
        bare = (p[0] if isinstance(p, tuple) else p for p in parts)
        lines = "".join([p.plain if isinstance(p, Text) else plain(p) for p in bare]).split("\n")
        print("\n".join(map(str.rstrip, lines)))
        return
    from rich.console import Console  # Only a terminal needs this slow import.

    pieces = [(plain(p[0]), p[1]) if isinstance(p, tuple) else p for p in parts]
    text = Text.assemble(*(plain(piece) if isinstance(piece, str) else piece for piece in pieces))
    console = Console(highlight=False, soft_wrap=True)
    with console.capture() as coloured:  # Only `print` writes above a progress bar.
        console.print(text)
    print(coloured.get(), end="")


def show_json(record: object) -> None:
    print(json.dumps(record), flush=True)


def error_record(label: str, error: Exception) -> dict[str, object]:
    """Return the JSON line for a file that failed."""
    return {"file": label, "outcome": "error", "error": str(error)}


def opened(*starts: Square) -> str:
    """Return the sentence that says which squares were opened to start the game."""
    cause = ", as nothing was revealed" if len(starts) == 1 else ""
    return f"Opened {joined(list(map(str, starts)))}{cause}."


def complain(message: object) -> None:
    """Print an error or a note to standard error, after the name of the program."""
    remark(f"minesweeper: {message}")


def remark(message: str) -> None:
    """Print a line to standard error, in order with the results printed so far."""
    sys.stdout.flush()
    print(plain(message), file=sys.stderr)


def show_firing(firing: Firing, before: Position | None = None) -> None:
    """Print a firing's reason. If the position before it is given, also draw its moves."""
    show((f"{firing.step}. {firing.rule}", "bold"), f": {firing.why}")
    if before and any(proof.pattern for proof in firing.drawn):
        show(Text("\n\n").join(draw_proof(before, proof) for proof in firing.drawn))
    elif before and firing.squares:
        marks = {
            square: "M" if why.mine else "S" if why.certain else "G"
            for square, why in firing.proven
        }
        show(draw(before, marks, firing.numbers, window_around(before, marks), in_colour()))


def show_firings(firings: Sequence[Firing], befores: Iterable[Position | None]) -> None:
    """Print each move after the derivations that led to it, and count the other derivations."""
    led_to, folded = chains(firings), set[int]()
    for index, (firing, before) in enumerate(zip(firings, befores)):
        if firing.is_derivation:
            folded.add(index)
            continue
        for link in (link for link in led_to.get(index, ()) if firings[link].is_derivation):
            folded.discard(link)
            show_firing(firings[link])
        show_firing(firing, before)
        if before:
            show()
    if folded:
        show((f"Folded away: {count(len(folded), 'derivation')} that led to no move.\n", "dim"))


def replay(result: Result) -> Iterator[tuple[Firing, Position]]:
    """Yield each firing with the position before it, which is valid until the next is yielded."""
    turns = game.replay(result.position, result.turns)
    return ((turn.firing, before) for turn, before in turns if turn.firing)


@contextmanager
def progress(label: str, total: int, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Show a progress bar on a terminal if the work is slow. Yield a function to advance it."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(file=sys.stderr, soft_wrap=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    )
    task = bar.add_task(label, total=total)
    delay = Timer(_QUIET_SECONDS, bar.start)

    def stop() -> None:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()

    # Lines for the same terminal must pass through the bar's console. A pipe is left alone.
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = (_Above(s, bar.live, stop) if s.isatty() else s for s in streams)
    above = sys.stdout, sys.stderr
    delay.start()
    try:
        yield lambda done: bar.advance(task, done)
    finally:
        sys.stdout, sys.stderr = streams
        stop()
        for stream in above:
            stream.flush()


class _Above:
    """A stream whose lines go above a progress bar. Their text is never read as markup."""

    def __init__(self, stream: TextIO, live: "Live", stop: Callable[[], None]) -> None:
        self._stream, self._live, self._stop = stream, live, stop
        self._unended = ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        *lines, self._unended = (self._unended + text).split("\n")
        for line in lines:
            if self._live.is_started:
                self._live.console.print(Text.from_ansi(line))
            else:
                self._stream.write(f"{line}\n")
        return len(text)

    def flush(self) -> None:
        if self._unended:  # This may be a prompt, which the bar would overwrite.
            self._stop()
            self._stream.write(self._unended)
            self._unended = ""
        self._stream.flush()
