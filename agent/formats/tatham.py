"""Game IDs and saved games of Mines, in Simon Tatham's puzzle collection.

A game ID is `WxH:x,y,m<hex>`. The hex digits are a bitmap of the mines in reading order, high bit
first. After `u` or no letter, the bitmap is plain. After `m` it is masked: A is the first half of
the bytes, rounded down, and B is the rest; then `A ^= stream(B)` and `B ^= stream(A)`.

A saved game has lines of `KEY:length:value`. `PARAMS` and `DESC` make up the game ID. Each `MOVE`
has actions such as `O3,4` (open), `F` (flag) and `C` (clear around), with x before y. The moves
from `STATEPOS` on were undone.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha1
from typing import Literal
from urllib.parse import unquote

from agent.errors import BadInput
from agent.formats.lines import TextFile, TextLine, whole_number
from agent.formats.registry import Format, Input, Reading, Writer
from agent.formats.text.rows import found_without_rows
from agent.formats.writing import REVEALED, START, extras
from agent.game.game import Changes, Click, Game
from agent.game.minefield import Minefield, Puzzle, playable
from agent.game.position import check_size, square_id
from agent.game.replay import Replay
from rules.kit.facts import UNKNOWN

_PARAMETERS = r"(?:n\d+)?a?(?:X\d+)?(?:Y\d+)?"
_ID = re.compile(rf"(?:https?://[^\s#]*#)?(\d+)(?:[xX×](\d+))?{_PARAMETERS}([:#])(\S*)")
_DESCRIPTION = re.compile(r"(?:(\d+),(\d+),)?([mu]?)([0-9a-fA-F]*)")
_HINT = re.compile(r"[\da](?::|#|%23|%3[Aa])")
_WITHIN = re.compile(
    rf"\b\d{{1,6}}(?:[xX×]\d+)?{_PARAMETERS}:(?:\d+,\d+,[mu]?|[mu])[0-9a-fA-F]{{3,}}\b"
)


def is_id(text: str) -> bool:
    """Return whether the text is a game ID. A row with a label, or a time, can look like one."""
    found = _ID.fullmatch(unquote(text))
    if not found or found[2] or found[0][found.end(1)] != found[3]:
        return bool(found)
    parts, side = _DESCRIPTION.fullmatch(found[4]), whole_number(found[1])
    if found[3] == "#":
        return found[4].isdigit() and len(found[4]) > 9
    return bool(parts and (parts[3] == "m" or (side > 2 and len(parts[4]) == (side**2 + 3) // 4)))


def _recognise(file: Input) -> bool:
    lines = [line.bare for line in file.text.first_matching(_HINT)]
    labelled_rows = len(lines) > 1 and all(re.match(r"\d+:", text) for text in lines)
    if labelled_rows and len({text.partition(":")[0] for text in lines}) == len(lines):
        return all(map(is_id, lines))
    return any(map(is_id, lines)) or found_without_rows(file.text, _WITHIN)


def _read(source: Input) -> Reading:
    """Read each ID in the file. A line that does not start like an ID is a title."""
    file = source.text
    lines = [line for line in file.lines() if is_id(line.bare) or re.match(r"\d+x\d", line.bare)]
    lines = lines or [
        TextLine(line.number, found[0])
        for line in file.matching(_WITHIN)
        for found in _WITHIN.finditer(line.text)
    ]
    return Reading([_read_line(file, line) for line in lines or [file.first]])


def _read_line(file: TextFile, line: TextLine) -> Minefield:
    with file.errors_at(line):
        return decode(line.bare)


def decode(text: str) -> Minefield:
    whole = _ID.fullmatch(unquote(text))
    if whole and (whole[3] != ":" or whole[4].startswith("r")):
        raise BadInput(
            "this ID is a random seed, which only Tatham's Mines can turn into a board. "
            "Open a square there, and copy the other ID (Game > Specific), which has a colon"
        )
    parts = whole and _DESCRIPTION.fullmatch(whole[4])
    if not whole or not parts:
        raise BadInput("a game ID must have the form WxH:x,y,m followed by hex digits")
    cols, rows = whole_number(whole[1]), whole_number(whole[2] or whole[1])
    check_size(rows, cols, 0)
    size, digits = rows * cols, parts[4]
    if len(digits) != (wanted := (size + 3) // 4):
        raise BadInput(f"a {cols}x{rows} game ID needs {wanted} hex digits, not {len(digits)}")
    data = bytes.fromhex(digits + "0" * (len(digits) % 2))
    if parts[3] == "m":
        data = _mix(_mix(data, size, second_half=True), size, second_half=False)
    mines = [divmod(i, cols) for i in range(size) if data[i // 8] >> 7 - i % 8 & 1]
    start = (whole_number(parts[2]), whole_number(parts[1])) if parts[1] else None
    minefield = Minefield.from_mines(rows, cols, mines, start)
    if start and square_id(start, minefield.position.grid) in minefield.mine_ids:
        raise BadInput(f"the start square {start} is a mine, so the ID was not copied exactly")
    return minefield


def _encode(minefield: Minefield) -> bytes:
    position = minefield.position
    size = position.rows * position.cols
    bitmap = bytearray((size + 7) // 8)
    for mine in minefield.mine_ids:
        bitmap[mine // 8] |= 0x80 >> mine % 8
    data = _mix(_mix(bytes(bitmap), size, second_half=False), size, second_half=True)
    shown = [(number, square) for square, number in enumerate(position.status) if number >= 0]
    row, col = minefield.start or Game(minefield).opened or position.grid.pair(min(shown)[1])
    return (
        f"{position.cols}x{position.rows}:{col},{row},m{data.hex()[: (size + 3) // 4]}\n".encode()
    )


def _mix(data: bytes, bits: int, second_half: bool) -> bytes:
    """XOR one half with the stream of the other, and zero the padding. Twice gives the input."""
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    target, seed = (second, first) if second_half else (first, second)
    blocks = range(len(target) // 20 + 1)
    stream = b"".join(sha1(seed + b"%d" % n, usedforsecurity=False).digest() for n in blocks)
    target = bytes(a ^ b for a, b in zip(target, stream))
    mixed = bytearray(seed + target if second_half else target + seed)
    mixed[-1] &= 0xFF << -bits % 8
    return bytes(mixed)


def _write(boards: list[Puzzle]) -> bytes:
    return b"".join(_encode(playable(board)) for board in boards)


def _losses(board: Puzzle) -> list[str]:
    minefield = playable(board)
    again = decode(_encode(minefield).decode().strip())
    same = Game(again).status == Game(minefield.without_flags()).status
    return extras(board, START, *[REVEALED] * same)


def _warnings(board: Puzzle) -> Iterator[str]:
    size = playable(board).position
    if min(size.rows, size.cols) < 3 or size.rows * size.cols < 10:
        yield (
            f"Tatham's Mines may refuse the size {size.cols}x{size.rows}: it needs at least 10 "
            "squares, and its older versions at least 3 rows and 3 columns."
        )


TATHAM = Format(
    "tatham",
    "A game ID of Simon Tatham's Mines",
    (".tatham",),
    _recognise,
    _read,
    Writer(_write, _losses, _warnings, several=True),
    rank=70,
    inline=is_id,
)

_SIGNATURE = re.compile(r"SAVEFILE:\d+:Simon")
_ENTRY = re.compile(r"([A-Z]+) *:\d+:(.*)")
_ACTION = re.compile(r"([OFC])(\d{1,6}),(\d{1,6})")
_ACTIONS: dict[str, Literal["reveal", "flag", "chord"]] = {"O": "reveal", "F": "flag", "C": "chord"}


def _read_save(source: Input) -> Reading:
    file = source.text
    entries = [
        (m[1], TextLine(n, m[2])) for n, text in file.lines() if (m := _ENTRY.fullmatch(text))
    ]
    values = dict(entries)
    if "GAME" in values and values["GAME"].text != "Mines":
        cause = f"this is a saved game of Tatham's {values['GAME'].text[:30]}, and not of Mines"
        raise file.error(values["GAME"], cause)
    size, described = values.get("CPARAMS") or values.get("PARAMS"), values.get("DESC")
    if not size or not described:
        raise source.error("this saved game is incomplete: its PARAMS or DESC line is missing")
    if described.text.startswith("r"):
        raise file.error(described, "no mines are laid yet. Open a square, and save the game again")
    with file.errors_at(described):
        minefield = decode(f"{size.text}:{described.text}")

    states = [(key, line) for key, line in entries if key in ("MOVE", "SOLVE", "RESTART")]
    if (now := values.get("STATEPOS")) and now.text.isdecimal():
        states = states[: max(whole_number(now.text) - 1, 0)]
    clicks, notes = list[Click](), []
    for key, line in states:
        if key == "SOLVE":
            notes.append(file.note(line, "read the game as it was before Solve was used"))
            break
        clicks = [] if key == "RESTART" else clicks
        clicks += _clicks(file, line, minefield) if key == "MOVE" else []
    if not clicks:
        return Reading([minefield], notes)
    with file.errors_at(described):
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
            raise file.error(line, f"{text[:20]!r} is not a move of Mines")
        clicks.append(Click(None, _ACTIONS[found[1]], int(found[3]), int(found[2])))
        with file.errors_at(line):
            square_id(clicks[-1][2:], minefield.position.grid)
    return clicks


def _after(minefield: Minefield, clicks: list[Click]) -> Minefield:
    first = next((click[2:] for click in clicks if click.action == "reveal"), None)
    game, lost_at = Game(minefield, minefield.start or first), None
    for _, action, row, col in clicks:
        square = game.grid.id(row, col)
        if action == "flag":
            if game.status[square] < 0:
                game.toggle_flag(square, Changes())
            continue
        for each in game.grid.neighbours[square] if action == "chord" else [square]:
            if game.status[each] == UNKNOWN and game.is_mine(each):
                lost_at = lost_at or game.grid.pair(each)
            elif game.status[each] == UNKNOWN:
                game.open_square(each, Changes())
    return replace(minefield, position=game.position(), lost_at=lost_at)


SAVE = Format(
    "tatham-save",
    "A game saved by Simon Tatham's Mines",
    (".sav",),
    lambda file: bool(_SIGNATURE.search(file.text.whole, 0, 2000)),
    _read_save,
    rank=55,
)
