"""Games saved by Tatham's Mines: lines of `KEY:length:value`.

`PARAMS` and `DESC` make the game ID. Each `MOVE` has actions such as `O3,4` (open), `F` (flag)
and `C` (clear around), by x and y. Those from `STATEPOS` on were undone.
"""

import re
from dataclasses import replace
from typing import Literal

from agent.formats import tatham
from agent.formats.lines import TextFile, TextLine, whole_number
from agent.formats.registry import Format, Input, Reading
from agent.game.game import Changes, Click, Game
from agent.game.minefield import Minefield
from agent.game.position import square_id
from agent.game.replay import Replay
from rules.kit.facts import UNKNOWN

_SIGNATURE = re.compile(r"SAVEFILE:\d+:Simon")
_ENTRY = re.compile(r"([A-Z]+) *:\d+:(.*)")
_ACTION = re.compile(r"([OFC])(\d{1,6}),(\d{1,6})")
_ACTIONS: dict[str, Literal["reveal", "flag", "chord"]] = {"O": "reveal", "F": "flag", "C": "chord"}


def _read(source: Input) -> Reading:
    file = source.text
    entries = [(m[1], TextLine(n, m[2])) for n, text in file.lines if (m := _ENTRY.fullmatch(text))]
    values = dict(entries)
    if "GAME" in values and values["GAME"].text != "Mines":
        cause = f"this is a saved game of Tatham's {values['GAME'].text[:30]}, and not of Mines"
        raise file.error(values["GAME"], cause)
    size, described = values.get("CPARAMS") or values.get("PARAMS"), values.get("DESC")
    if not size or not described:
        raise source.error("a saved game of Tatham's has PARAMS and DESC lines; this is cut short")
    if described.text.startswith("r"):
        raise file.error(described, "no mines are laid yet; open a square, and save it again")
    with file.blaming(described):
        minefield = tatham.decode(f"{size.text}:{described.text}")

    states = [(key, line) for key, line in entries if key in ("MOVE", "SOLVE", "RESTART")]
    if (now := values.get("STATEPOS")) and now.text.isdecimal():
        states = states[: max(whole_number(now.text) - 1, 0)]
    clicks, notes = list[Click](), []
    for key, line in states:
        if key == "SOLVE":
            notes.append(file.note(line, "read the game as it stood before Solve was used"))
            break
        clicks = [] if key == "RESTART" else clicks
        clicks += _clicks(file, line, minefield) if key == "MOVE" else []
    if not clicks:
        return Reading([minefield], notes)
    with file.blaming(described):
        saved = _after(minefield, clicks)
    if minefield.start and ("reveal", *minefield.start) not in [click[1:] for click in clicks]:
        clicks.insert(0, Click(None, "reveal", *minefield.start))
    game = Replay(minefield).play_clicks(clicks)
    game.saved = saved
    return Reading([game], notes)


def _clicks(file: TextFile, line: TextLine, minefield: Minefield) -> list[Click]:
    clicks = []
    for text in line.text.split(";"):
        if not (found := _ACTION.fullmatch(text)):
            raise file.error(line, f"{text[:20]!r} is no move of Mines")
        clicks.append(Click(None, _ACTIONS[found[1]], int(found[3]), int(found[2])))
        with file.blaming(line):
            square_id(clicks[-1][2:], minefield.position.grid)
    return clicks


def _after(minefield: Minefield, clicks: list[Click]) -> Minefield:
    first = next((click[2:] for click in clicks if click.action == "reveal"), None)
    referee, lost_at = Game(minefield, minefield.start or first), None
    for _, action, row, col in clicks:
        square = referee.grid.id(row, col)
        if action == "flag":
            if referee.status[square] < 0:
                referee.toggle_flag(square, Changes())
            continue
        for each in referee.grid.neighbours[square] if action == "chord" else [square]:
            if referee.status[each] == UNKNOWN and referee.is_mine(each):
                lost_at = lost_at or referee.grid.pair(each)
            elif referee.status[each] == UNKNOWN:
                referee.open_square(each, Changes())
    return replace(minefield, position=referee.position(), lost_at=lost_at)


SAVE = Format(
    "tatham-save",
    "A game saved by Simon Tatham's Mines",
    (".sav",),
    lambda file: bool(_SIGNATURE.search(file.text.whole, 0, 2000)),
    _read,
    rank=55,
)
