"""`.avf`, `.rmv`, `.evf` and `.mvf`, by way of ms-toollib.

On some files it aborts the interpreter and leaves a `crash.log` in the current folder. So it
runs in a child process, in a scratch folder.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent.errors import BadInput, needing_extra
from agent.formats.registry import Input
from agent.formats.replay import modes
from agent.formats.replay.steps import Replay, Step, start_of
from agent.game.game import Click
from agent.game.minefield import Minefield
from rules.kit.facts import FLAGGED_MINE, UNKNOWN

PATIENCE = 60  # seconds

_CHILD = Path(__file__).with_name("child.py")
_AVF_WITH_MARKS = re.compile(rb"(?s)\x11.\[[0-3]\|")
_MINE, _BLAST = -1, 15
_STATUS = {10: UNKNOWN, 11: FLAGGED_MINE, **{n: n for n in range(9)}}


def read(file: Input, format: str) -> Replay:
    told = _ask(file, format)
    board = told["board"]
    mines = [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if cell == _MINE]
    try:
        minefield = Minefield.from_mines(len(board), len(board[0]) if board else 0, mines)
    except BadInput as error:
        raise file.error(f"not a valid .{format}: {error}") from None
    steps = tuple(_steps(minefield, told["events"]))
    mode = modes.NAMES[told["mode"]] if told["mode"] < len(modes.NAMES) else str(told["mode"])
    game = Replay(
        replace(minefield, start=start_of(minefield, steps)),
        tuple(step.click for step in steps if step.click),
        told["player"],
        mode,
        steps=steps,
        seconds=told["seconds"],
        spent=told["spent"],
        cautions=modes.cautions(mode) + _question_marks(file, steps),
    )
    return game.checked_against("won" if told["won"] else None)


def _question_marks(file: Input, steps: tuple[Step, ...]) -> tuple[str, ...]:
    """ms-toollib plays without them, so once a flag is lifted it may be a click ahead."""
    if _AVF_WITH_MARKS.search(file.data) and any(UNKNOWN in s.changes.values() for s in steps):
        return ("Question marks were on, which ms-toollib ignores, so it may misread a click.",)
    return ()


def _ask(file: Input, format: str) -> dict[str, Any]:
    with needing_extra("replays", f"reading a .{format} replay"):
        import ms_toollib
    library = Path(ms_toollib.__file__).resolve().parents[1]
    command = [sys.executable, str(_CHILD), format, str(library)]
    with TemporaryDirectory() as scratch:
        try:
            ran = subprocess.run(
                command, input=file.data, capture_output=True, cwd=scratch, timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            raise file.error(f"ms-toollib did not read it within {PATIENCE} seconds") from None
    told: dict[str, Any] = {} if ran.returncode else json.loads(ran.stdout.splitlines()[-1])
    if "board" not in told:
        did = f"refused it ({told['error'][:100]})" if told else "aborted on it"
        raise file.error(
            f"ms-toollib {did}: it is damaged, or is no .{format} replay of a version that it reads"
        )
    return told


def _steps(minefield: Minefield, events: list[Any]) -> Iterator[Step]:
    """What a click was shows in what it changed."""
    grid, status = minefield.position.grid, list(minefield.position.status)
    for seconds, row, col, cells in events:
        square = grid.id(row, col)
        changes = {at: _STATUS[cell] for at, cell in cells if cell in _STATUS}
        opened = {at for at, cell in cells if cell == _BLAST or changes.get(at, UNKNOWN) >= 0}
        if status[square] >= 0:
            aimed = tuple(at for at in grid.neighbours[square] if at in opened)
            yield Step(Click(seconds, "chord", row, col), aimed, changes)
        elif square in opened:
            yield Step(Click(seconds, "reveal", row, col), (square,), changes)
        else:
            yield Step(Click(seconds, "flag", row, col), (), changes)
        for at, shown in changes.items():
            status[at] = shown
