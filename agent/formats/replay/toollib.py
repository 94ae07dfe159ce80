"""Read `.avf`, `.rmv`, `.evf` and `.mvf` replays with the ms-toollib library.

On some damaged files it aborts Python and leaves a `crash.log` in the current folder. So it runs
in a worker process, in a temporary folder.
"""

import os
import re
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from agent.errors import BadInput, needing_extra
from agent.formats.registry import Input
from agent.formats.replay import MODE_NAMES, mode_cautions
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.replay import Replay
from agent.workers import Worker, WorkerEnded
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

TIME_LIMIT = 60  # seconds

_AVF_WITH_MARKS = re.compile(rb"(?s)\x11.\[[0-3]\|")
_MINE, _HIDDEN, _FLAG, _BLAST = -1, 10, 11, 15  # ms-toollib's codes for a square
_STATUS = {_HIDDEN: UNKNOWN, _FLAG: FLAGGED_MINE, **{n: n for n in range(9)}}
_IGNORES_MARKS = "Question marks were on. ms-toollib ignores them, so it may misread a click."

_idle: list[Worker] = []  # Starting a worker takes longer than reading a replay, so it is kept.


class _BoardChange(NamedTuple):
    """A mouse event that changed the board. `cells` holds each changed square's id and new code."""

    seconds: float
    row: int
    col: int
    cells: list[tuple[int, int]]


class _Video(NamedTuple):
    """What ms-toollib found in a file."""

    board: list[list[int]]
    changes: list[_BoardChange]
    player: str
    mode: int
    seconds: float
    clicks: int
    won: bool


def read(file: Input, format: str) -> Replay:
    video = _parse_in_worker(file, format)
    board = video.board
    mines = [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if cell == _MINE]
    try:
        minefield = Minefield.from_mines(len(board), len(board[0]) if board else 0, mines)
    except BadInput as error:
        raise file.error(f"this is not a valid .{format} replay: {error}") from None
    mode = MODE_NAMES[video.mode] if video.mode < len(MODE_NAMES) else str(video.mode)
    game = Replay(minefield, video.player, mode)
    for change in video.changes:
        _add_turn(game, change)
    game.seconds, game.spent, game.cautions = video.seconds, video.clicks, mode_cautions(mode)
    # A click that removes a flag may really have turned it into a question mark.
    if _AVF_WITH_MARKS.search(file.data) and any(t.action == "unflag" for t in game.turns):
        game.cautions += (_IGNORES_MARKS,)
    return game.compare_with("won" if video.won else None)


def _add_turn(game: Replay, change: _BoardChange) -> None:
    """Add the click to the game. Its kind has to be worked out from what it changed."""
    seconds, row, col, cells = change
    square = game.grid.id(row, col)
    changes = {at: _STATUS[cell] for at, cell in cells if cell in _STATUS}
    opened = {at for at, cell in cells if cell == _BLAST or changes.get(at, UNKNOWN) >= 0}
    if game.status[square] >= 0:
        aimed = [at for at in game.grid.neighbours[square] if at in opened]
        game.add_turn(Click(seconds, "chord", row, col), aimed, changes)
    elif square in opened:
        game.add_turn(Click(seconds, "reveal", row, col), [square], changes)
    else:
        game.add_turn(Click(seconds, "flag", row, col), [], changes)


def _parse_in_worker(file: Input, format: str) -> _Video:
    with needing_extra("replays", f"reading a .{format} replay"):
        import ms_toollib  # noqa: F401
    try:
        kept = _idle.pop()
    except IndexError:
        kept = None
    worker = kept if kept and kept.alive else Worker(quiet=True)
    try:
        with TemporaryDirectory() as folder:
            return worker.call(_parse, format, file.data, folder, timeout=TIME_LIMIT)
    except WorkerEnded as ended:
        if ended.how == "timeout":
            raise file.error(f"ms-toollib did not read it within {TIME_LIMIT} seconds") from None
        reason = "it crashed"
    except BadInput as error:
        reason = str(error)[:100]
    finally:
        _idle.append(worker)
    raise file.error(
        f"ms-toollib could not read this replay ({reason}). The file is damaged, or it is not a "
        f"version of .{format} that ms-toollib knows"
    )


def _parse(format: str, data: bytes, folder: str) -> _Video:
    """Parse the file with `folder` as the current folder. This runs in the worker."""
    import ms_toollib

    os.chdir(folder)
    try:
        video = getattr(ms_toollib, f"{format.title()}Video")(raw_data=data)
        video.parse()
        won = video.is_completed  # This is what the file states, and `analyse` overwrites it.
        video.analyse()
        changes = list(_board_changes(video))
        video.current_time = 1e9  # Its count of clicks goes only up to the current time.
        player = video.player_identifier
        return _Video(video.board, changes, player, video.mode, video.rtime, video.cl, won)
    except Exception as error:
        raise BadInput(error) from None
    finally:
        os.chdir(os.sep)  # Windows cannot remove a folder that a process is in.


def _board_changes(video: Any) -> Iterator[_BoardChange]:
    before = [_HIDDEN] * (video.row * video.column)
    for event in video.events:
        if not event.event.is_mouse() or (mouse := event.event.unwrap_mouse()).mouse == "mv":
            continue
        row, col = mouse.y // video.pix_size, mouse.x // video.pix_size
        if row < video.row and col < video.column and (board := event.next_game_board):
            after = [cell for line in board.game_board for cell in line]
            if after != before:
                cells = [(at, cell) for at, cell in enumerate(after) if cell != before[at]]
                yield _BoardChange(event.time, row, col, cells)
                before = after
