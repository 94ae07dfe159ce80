"""Read a `.rawvf` replay, which is text.

It has header lines, then `Board:` and rows with `*` for a mine, then events such as
`0.52 lr (74 3)`.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from agent.errors import BadInput
from agent.formats.lines import TextLine
from agent.formats.registry import Input
from agent.formats.replay.mouse import NOWHERE, TOGGLE_MARKS, MouseEvent, Recording, play
from agent.game.minefield import Minefield
from agent.game.replay import Replay
from rules.kit.words import count

_BUTTONS = frozenset({"lc", "lr", "rc", "rr", "mc", "mr", "sc"})

Header = Mapping[str, TextLine]  # each header's value, by its name in lower case

_NUMBER = r"-?\d{1,9}(?:\.\d*)?"
_TIME = re.compile(r"-?\d{1,9}(?:[.,]\d*)?")
_PLACE = re.compile(
    r"(?:(-?\d{1,9})\s+(-?\d{1,9}))?\s*"  # column and row
    rf"(?:\(\s*({_NUMBER})[\s,]+({_NUMBER})\s*\))?\s*"  # pixels
    r"(?:\([lrm ]*\))?"  # the buttons held
)
_ENDINGS = {"won": "won", "win": "won", **dict.fromkeys(("lost", "loss", "boom", "blast"), "lost")}


def read(file: Input) -> Replay:
    lines = _lines(file.data)
    top = list(takewhile(lambda line: not re.fullmatch(r"(?i)board\s*:", line.text), lines))
    if len(top) == len(lines):
        raise file.error('this is not a valid .rawvf replay, because it has no line "Board:"')
    fields = [(line, *line.text.partition(":")) for line in top]
    header = {
        key.strip().lower(): TextLine(at.number, value.strip()) for at, key, _, value in fields
    }
    title, *rest = lines[len(top) :]
    rows = list(takewhile(lambda line: not re.search(r"[\s:]|^[a-z]+$", line.text), rest))
    minefield = _minefield(file, header, title, rows)
    log = [TextLine(number, text.lower()) for number, text in rest[len(rows) :]]
    events = list(_events(file, log, _whole_number(file, header, "squaresize") or 16))
    player, mode = _text(header, "player"), _text(header, "mode")
    marks = _on(header, "marks") or _on(header, "questionmarks")
    stated, left_chords = _stated_result(header, log), _on(header, "superclick")
    return play(Recording(minefield, events, player, mode, stated, marks, left_chords))


def _lines(data: bytes) -> list[TextLine]:
    """Return the lines that are not blank. A player's name may hold any bytes at all."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    lines = map(str.strip, re.split(r"\r\n?|\n", text))
    return [TextLine(number, line) for number, line in enumerate(lines, start=1) if line]


def _text(header: Header, key: str) -> str:
    return header[key].text if key in header else ""


def _on(header: Header, key: str) -> bool:
    return _text(header, key).lower() in ("on", "1", "true", "yes")


def _whole_number(file: Input, header: Header, key: str, least: int = 1) -> int | None:
    if not (text := _text(header, key)):
        return None
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
        cause = f"{key} must be a whole number of {least} or more, not {text[:20]!r}"
        raise file.error(cause, line=header[key].number)
    return int(text)


def _minefield(file: Input, header: Header, title: TextLine, rows: Sequence[TextLine]) -> Minefield:
    height = _whole_number(file, header, "height") or len(rows)
    if len(rows) != height or not rows:
        said = f", but the header says {height}" * bool(height)
        raise file.error(f"the board has {count(len(rows), 'row')}{said}", line=title.number)
    width = _whole_number(file, header, "width") or len(rows[0].text)
    for number, text in rows:
        if strange := re.search("[^*0-8.]", text):
            cause = f"column {strange.start()} has {strange[0]!r}. Use * for a mine and 0 if safe"
            raise file.error(cause, line=number)
        if len(text) != width:
            cause = f"the row has {count(len(text), 'square')}, but the board is {width} wide"
            raise file.error(cause, line=number)
    mines = [(r, c) for r, row in enumerate(rows) for c, at in enumerate(row.text) if at == "*"]
    if (total := _whole_number(file, header, "mines", least=0)) not in (None, len(mines)):
        cause = f"the header says {total} mines, but the board has {len(mines)}"
        raise file.error(cause, line=header["mines"].number)
    try:
        return Minefield.from_mines(height, width, mines)
    except BadInput as error:
        raise file.error(str(error), line=title.number) from None


def _events(file: Input, log: Sequence[TextLine], size: int) -> Iterator[MouseEvent]:
    """Yield the mouse events. Pixels are preferred, as programs number rows from 0 or from 1."""
    for number, text in log:
        time, what, place = [*text.split(maxsplit=2), "", ""][:3]
        if _BUTTONS.isdisjoint((time, what)) and what != TOGGLE_MARKS:
            continue
        found = _PLACE.fullmatch(place)
        if (
            not _TIME.fullmatch(time)
            or not found
            or not (any(found.groups()) or what == TOGGLE_MARKS)
        ):
            cause = f"an event must look like '0.52 lr (74 3)', not {text[:40]!r}"
            raise file.error(cause, line=number)
        col, row, x, y = found.groups()
        if x:
            square = int(float(y) // size), int(float(x) // size)
        else:
            square = (int(row) - 1, int(col) - 1) if col else NOWHERE
        yield MouseEvent(float(time.replace(",", ".")), what, square)


def _stated_result(header: Header, log: Sequence[TextLine]) -> str | None:
    """Return "won" or "lost" if the file says how the game ended."""
    words = [_text(header, "status").lower(), *(w for line in log for w in line.text.split()[:2])]
    return next((_ENDINGS[word] for word in words if word in _ENDINGS), None)
