"""Read the binary replay formats with the ms-toollib library.

On some damaged files it aborts Python and leaves a `crash.log` in the current folder. So it runs
in a worker process, in a temporary folder. It passes over a file's setting for question marks,
and over most of what a file says about its result, so we read those ourselves.
"""

import os
import re
import struct
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any

from agent.errors import BadInput, needing_extra
from agent.formats.registry import Input
from agent.formats.replay import MODE_NAMES
from agent.formats.replay.mouse import MouseEvent, Recording, play
from agent.game.minefield import Minefield
from agent.game.replay import Replay
from agent.workers import Worker, WorkerEnded

TIME_LIMIT = 60  # seconds
OLDEST_VERSION = (1, 5, 9)

_MINE = -1
_CONVERTERS = "the converters at https://github.com/thefinerminer/minesweeper-rawvf"
_CLONE_097 = re.compile(rb"(?s)\x11M.{25}5")
_AVF_SUMMARY = re.compile(rb"(?s)(.).\[[0-3]\|([^]]*)\]")
# An `.rmv` event is a code and a fixed number of bytes. Codes 15 to 17 end the game.
_RMV_EVENT = re.compile(rb"(?s)\x00.{4}|[\x01-\x07].{8}|[\x09-\x0e\x12-\x1c].{2}")
_RMV_RESULTS = {15: "lost", 16: "won", 17: "unfinished"}

_idle: list[Worker] = []  # Starting a worker takes longer than reading a replay, so it is kept.


def read(file: Input, format: str) -> list[Replay]:
    games = []
    for recording, seconds in _parse_in_worker(file, format):
        games.append(play(recording))
        games[-1].seconds = seconds
    return games


def _parse_in_worker(file: Input, format: str) -> list[tuple[Recording, float]]:
    with needing_extra("replays", f"reading a .{format} replay"):
        import ms_toollib  # noqa: F401

        found = version("ms-toollib")
        if tuple(map(int, re.findall(r"\d+", found))) < OLDEST_VERSION:
            raise ImportError(f"ms-toollib {found} is too old")
    try:
        kept = _idle.pop()
    except IndexError:
        kept = None
    worker = kept if kept and kept.alive else Worker(quiet=True)
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return worker.call(_parse, format, file.data, folder, timeout=TIME_LIMIT)
    except WorkerEnded as ended:
        if ended.how == "timeout":
            raise file.error(f"ms-toollib did not read it within {TIME_LIMIT} seconds") from None
        reason = "it crashed"
    except BadInput as error:
        reason = str(error)[:100]
    finally:
        _idle.append(worker)
    if format == "mvf" and not _CLONE_097.match(file.data):
        raise file.error(
            "only the .mvf files of Minesweeper Clone 0.97 can be read, and this is not one. "
            f"If it is from another version, turn it into a .rawvf file with {_CONVERTERS}"
        )
    raise file.error(
        f"ms-toollib could not read this replay ({reason}). The file is damaged, or it is not a "
        f"version of .{format} that ms-toollib knows"
    )


def _parse(format: str, data: bytes, folder: str) -> list[tuple[Recording, float]]:
    """Return each game with its time. This runs in the worker, in `folder`."""
    import ms_toollib

    os.chdir(folder)
    try:
        reader = getattr(ms_toollib, "Evfs" if format == "evfs" else f"{format.title()}Video")
        parsed = reader(raw_data=_without_shift(data) if format == "avf" else data)
        parsed.parse()
        videos = [cell.evf_video for cell in parsed[:]] if format == "evfs" else [parsed]
        if not videos:
            raise BadInput("it holds no game")
        return [(_recording(video, format, data), video.rtime) for video in videos]
    except Exception as error:
        raise BadInput(error) from None
    finally:
        os.chdir(os.sep)  # Windows cannot remove a folder that a process is in.


def _recording(video: Any, format: str, data: bytes) -> Recording:
    board, size = video.board, video.pix_size
    mines = [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if cell == _MINE]
    minefield = Minefield.from_mines(video.row, video.column, mines)
    events = [
        MouseEvent(each.time, mouse.mouse, (mouse.y // size, mouse.x // size))
        for each in video.events
        if each.event.is_mouse() and (mouse := each.event.unwrap_mouse()).mouse != "mv"
    ]
    mode = MODE_NAMES[video.mode] if video.mode < len(MODE_NAMES) else str(video.mode)
    if format in _RESULT_AND_MARKS:
        stated, marks = _RESULT_AND_MARKS[format](data)
    else:
        stated, marks = _won_if(video.is_completed), False
    player = video.player_identifier
    return Recording(minefield, events, player, mode, stated, marks, every_press=True)


def _won_if(completed: bool) -> str:
    return "won" if completed else "not won"


def _avf_result_and_marks(data: bytes) -> tuple[str | None, bool]:
    """Arbiter states a result only by noting a high score."""
    summary = _AVF_SUMMARY.search(data)
    setting, text = summary.groups() if summary else (b"", b"")
    return "won" if b"|HS|" in text else None, setting == b"\x11"


def _mvf_result_and_marks(data: bytes) -> tuple[str | None, bool]:
    bbbv, solved, marks = struct.unpack_from(">HH6x?", data, 86)
    return _won_if(solved == bbbv), marks


def _rmv_result_and_marks(data: bytes) -> tuple[str | None, bool]:
    """The header gives the sizes of six sections, and the events follow them."""
    start, properties = (10, 5) if data[5] == 1 else (12, 4)
    sizes = struct.unpack_from(">6H", data, start)
    marks, at = bool(data[start + 18 + sum(sizes[:properties])]), start + 18 + sum(sizes)
    while event := _RMV_EVENT.match(data, at):
        at = event.end()
    return _RMV_RESULTS.get(data[at]), marks


_RESULT_AND_MARKS = {
    "avf": _avf_result_and_marks,
    "mvf": _mvf_result_and_marks,
    "rmv": _rmv_result_and_marks,
}


def _without_shift(avf: bytes) -> bytes:
    """Change each Shift-click, which crashes ms-toollib, into a press of the middle button.

    An event has eight bytes. The first is its code, and the third and seventh are its seconds,
    from 1. So the events begin with a 1 there, and end with a 0.
    """
    summary = _AVF_SUMMARY.search(avf)
    first = summary and re.compile(rb"(?s).[\x00\x01]\x01").search(avf, summary.end())
    data = bytearray(avf)
    for at in range(first.start() if first else len(avf), len(avf) - 7, 8):
        if not (data[at + 2] or data[at + 6]):
            break
        if data[at] == 11:
            data[at] = 33
    return bytes(data)
