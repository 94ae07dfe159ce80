"""`.avf`, `.rmv`, `.evf` and `.mvf`, by way of ms-toollib.

On some files it aborts the interpreter and leaves a `crash.log` in the current folder. So it
runs in a child process, in a scratch folder.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent.errors import BadInput, needing_extra
from agent.formats.registry import Input
from agent.formats.replay import NAMES, cautions
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.replay import Replay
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
    mode = NAMES[told["mode"]] if told["mode"] < len(NAMES) else str(told["mode"])
    game = Replay(minefield, told["player"], mode)
    for event in told["events"]:
        _add_turn(game, *event)
    game.seconds, game.spent = told["seconds"], told["spent"]
    game.cautions = cautions(mode) + _question_marks(file, game)
    return game.compare_with("won" if told["won"] else None)


def _question_marks(file: Input, game: Replay) -> tuple[str, ...]:
    """ms-toollib plays without them, so once a flag is lifted it may be a click ahead."""
    if _AVF_WITH_MARKS.search(file.data) and any(t.action == "unflag" for t in game.turns):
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


def _add_turn(game: Replay, seconds: float, row: int, col: int, cells: list[Any]) -> None:
    """ms-toollib tells only what changed, so work out from that what kind of click it was."""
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
