"""Let someone else's bot play: a Python function, or a program in any language.

Either kind runs in a process of its own, which is told only the position. This is not a sandbox:
a bot runs with the user's rights.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from socket import gethostname
from typing import NamedTuple

from agent.bench import function_host
from agent.bench.program import DidNotStart, NoAnswer, Program
from agent.bench.referee import PlayedSquare
from agent.errors import BadInput
from agent.files import read_start
from agent.game.game import Changes, Game
from agent.game.minefield import Minefield
from agent.game.position import SYMBOL, Square, square_id
from agent.workers import START_SECONDS

_EXEC = "exec:"
_FUNCTION = re.compile(r"(?is)(.+\.py):([^\W\d]\w*)")  # The file's name may have colons too.


def names_a_bot(text: str) -> bool:
    return text.startswith(_EXEC) or bool(_FUNCTION.fullmatch(text))


class Bot(NamedTuple):
    """All that a worker needs to start a bot. `timeout` limits each answer, in seconds."""

    name: str
    words: tuple[str, ...]  # the file and the function, or the words of the command
    timeout: float
    folder: str
    digest: str  # a hash of the files that hold its code
    run: str  # A Dask worker outlives a run, and this tells its bots apart.

    @classmethod
    def named(cls, name: str, timeout: float) -> "Bot":
        if name.startswith(_EXEC):
            words = _split_command(name.removeprefix(_EXEC).strip())
        elif found := _FUNCTION.fullmatch(name):
            words = os.path.expanduser(found[1]), found[2]
            read_start(words[0], 1)
        else:
            raise BadInput(
                f"{name!r} does not name a bot. Write FILE.py:FUNCTION for a Python function, "
                'or "exec:COMMAND" for a program'
            )
        bot = cls(name, words, timeout, os.getcwd(), "", token_hex(8))
        return bot._replace(digest=bot.digest_here())

    @property
    def is_function(self) -> bool:
        return not self.name.startswith(_EXEC)

    @property
    def identity(self) -> str:
        """What a journal knows this bot by."""
        name = os.path.basename(self.name) if self.is_function else self.name
        return f"{name} (version {self.digest})"

    def digest_here(self) -> str:
        """Hash the program, if its path is given, and the first argument that is a file."""
        program, *arguments = (Path(self.folder, word) for word in self.words)
        files = [program] * os.path.isfile(program)
        files += [] if self.is_function else list(filter(os.path.isfile, arguments))[:1]
        return sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


def _split_command(command: str) -> tuple[str, ...]:
    """Return the words of a command. Raise BadInput if there is no such program."""
    windows = sys.platform == "win32"  # There, a backslash is a part of a path.
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if windows else "\\"
    try:
        words = [command] if os.path.isfile(command) else list(map(os.path.expanduser, lexer))
    except ValueError as error:
        raise BadInput(f"cannot read the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise BadInput('exec: needs a command after it, as in "exec:node bot.js"')
    if not shutil.which(program := words[0]):
        if not os.path.isfile(program):
            raise BadInput(f"there is no program {program}. Check its name, or give its path")
        advice = f"write exec:./{program}" if os.access(program, os.X_OK) else "make it executable"
        raise BadInput(
            f"the file {program} cannot be started. Name the program that runs it, as in "
            f'"exec:node bot.js"{"" if windows else f", or {advice}"}'
        )
    return tuple(words)


_running: dict[Bot, Program] = {}  # Each process starts a bot once, and keeps it between games.


def stop_bots(run: str) -> None:
    for bot in [bot for bot in _running if bot.run == run]:
        _running.pop(bot).close()


def _program_of(bot: Bot) -> Program:
    if bot in _running and not _running[bot].closed:
        return _running[bot]
    if bot not in _running and bot.digest_here() != bot.digest:
        raise BadInput(
            f"the files of {bot.name} are missing or different on {gethostname()}. "
            f"Every worker needs the same files, in {bot.folder}"
        )
    if bot.is_function:
        words = [sys.executable, function_host.__file__, *bot.words]
    else:
        # Windows itself would find only an .exe, and not a .cmd such as npx.
        found = shutil.which(bot.words[0]) if sys.platform == "win32" else None
        words = [found or bot.words[0], *bot.words[1:]]
    try:
        program = Program(words, bot.folder if os.path.isdir(bot.folder) else None)
    except OSError as error:
        raise BadInput(f"cannot start {bot.name}: {error.strerror or error}") from None
    _running[bot] = program
    if bot.is_function:
        try:
            answer = json.loads(program.ask(b"load\n", START_SECONDS)[0])
        except NoAnswer as error:
            raise BadInput(f"cannot load {bot.name}: it {error}") from None
        if answer != "ready":
            program.close()
            raise BadInput(answer["error"])
    return program


class _Forfeit(Exception):
    """The bot has broken the protocol. The message says how."""


class BotGame(NamedTuple):
    """`seconds` has the time of each answer. `forfeit` says what the bot did wrong, if anything."""

    won: bool
    moves: list[PlayedSquare]
    seconds: list[float]
    forfeit: str


def play_bot(bot: Bot, minefield: Minefield) -> BotGame:
    game, moves, seconds = Game(minefield), list[PlayedSquare](), list[float]()
    shown, cols = [SYMBOL[status] for status in game.status], game.grid.cols
    try:
        while game.safe_left:
            seen = "".join(shown)
            rows = [seen[start : start + cols] for start in range(0, len(seen), cols)]
            for place in _ask(bot, rows, game.mines, seconds):
                square = _legal(place, game, seen)
                if game.status[square] >= 0:  # An earlier square of this answer has opened it.
                    continue
                moves.append(PlayedSquare(square))
                if game.is_mine(square):
                    return BotGame(False, moves, seconds, "")
                game.open_square(square, changes := Changes())
                for opened, number in changes.items():
                    shown[opened] = SYMBOL[number]
                if not game.safe_left:
                    break
    except _Forfeit as forfeit:
        return BotGame(False, moves, seconds, str(forfeit))
    return BotGame(True, moves, seconds, "")


def _legal(place: Square, game: Game, seen: str) -> int:
    try:
        square = square_id(place, game.grid)
    except BadInput as error:
        raise _Forfeit(f"its move {error}") from None
    if seen[square] != "H":
        raise _Forfeit(f"it chose {place}, which was already revealed")
    return square


def _ask(bot: Bot, rows: Sequence[str], mines: int, seconds: list[float]) -> list[Square]:
    """Return the squares that the bot chooses, and add its time to `seconds`."""
    program = _program_of(bot)
    request = json.dumps({"board": rows, "mines": mines})
    try:
        line, taken = program.ask(f"{request}\n".encode(), bot.timeout)
    except DidNotStart as error:
        raise BadInput(f"{bot.name} {error}") from None
    except NoAnswer as error:
        seconds.append(error.seconds)
        advice = ""
        if error.seconds >= bot.timeout:
            advice = "" if bot.is_function else ". End each answer with a newline, and flush it"
            advice += ". To allow more time, add --timeout SECONDS"
        raise _Forfeit(f"it {error}{advice}") from None
    seconds.append(taken)
    text = line.decode("utf-8-sig", "replace")
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        answer = None
    squares = [answer] if _is_square(answer) else answer
    if type(squares) is list and all(map(_is_square, squares)):
        if not squares:
            raise _Forfeit("it answered with an empty list, but it must reveal a square")
        return [(row, col) for row, col in squares]
    if bot.is_function:
        if type(answer) is dict and "error" in answer:
            raise _Forfeit(f"it failed at {answer['error']!s:.500}")
        returned = f"it returned {answer!r:.80}"
        raise _Forfeit(f"{returned}, which is not a (row, col) of integers or a list of those")
    program.close(at_once=True)  # Its real answer may still come, and be taken for the next one.
    raise _Forfeit(
        f"it answered {text[:80]!r}, which is not a [row, col] of integers or a list of those. "
        "Print anything else to standard error"
    )


def _is_square(value: object) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is type(value[1]) is int
