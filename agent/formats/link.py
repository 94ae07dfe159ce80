"""Links with `b=` and `m=`, as of JSMinesweeper, LlamaSweeper and PTTACG. Nothing is fetched.

`b` is 1, 2 or 3 for a preset, or else the width and the height in halves of equal length.
`m` is the mines in reading order, five squares to a base-32 digit, high bit first.
"""

import re

from agent.errors import BadInput
from agent.formats.lines import whole_number
from agent.formats.losses import extras
from agent.formats.registry import Format, Input, Reading, Writer
from agent.formats.text.rows import stands_alone
from agent.game.minefield import Minefield, Puzzle, playable
from agent.game.position import check_size

_ADDRESS = "https://llamasweeper.com/#/game/board-editor"
_PRESETS = {"1": (9, 9), "2": (16, 16), "3": (16, 30)}
_BASE_32 = "0123456789abcdefghijklmnopqrstuv"
_LINK = re.compile(r"\b(?:b=\w{0,20}&(?:\S{0,200}?[&;])?m=|m=\w*&(?:\S{0,200}?[&;])?b=)")


def _is_link(text: str) -> bool:
    return bool(_LINK.search(text) or re.match("https?://", text))


def _recognise(file: Input) -> bool:
    lone = re.fullmatch(r"\s*https?://\S+\s*", file.text.whole)
    return bool(lone) or ("m=" in file.text.whole and stands_alone(file.text, _LINK))


def _read(source: Input) -> Reading:
    file, boards = source.text, []
    for line in file.holding(_LINK):
        with file.blaming(line):
            boards += [_decode(word) for word in line.text.split() if _LINK.search(word)]
    if not boards:
        raise source.error("nothing is fetched, so a link must carry its board in b= and m=")
    return Reading(boards)


def _decode(link: str) -> Minefield:
    query = dict(re.findall(r"\b([bm])=([0-9A-Za-z]*)", link))
    size, digits = query["b"], query["m"].lower()
    if size not in _PRESETS and not (size.isdigit() and len(size) % 2 == 0):
        raise BadInput(f"b is 1, 2, 3, or the width and height in equal halves, not {size!r}")
    half = len(size) // 2
    rows, cols = _PRESETS.get(size) or (whole_number(size[half:]), whole_number(size[:half]))
    check_size(rows, cols, 0)
    if strange := set(digits) - set(_BASE_32):
        raise BadInput(f"m has {min(strange)!r}, which is not 0 to 9 or a to v")
    if len(digits) != (wanted := (rows * cols + 4) // 5):
        raise BadInput(f"for {rows} x {cols} squares, m has {wanted} digits, not {len(digits)}")
    bits = "".join([f"{int(digit, 32):05b}" for digit in digits])
    if "1" in bits[rows * cols :]:
        raise BadInput("m has a mine past the last square, so the link was not copied exactly")
    mines = [divmod(square, cols) for square, bit in enumerate(bits) if bit == "1"]
    return Minefield.from_mines(rows, cols, mines)


def _encode(minefield: Minefield) -> str:
    rows, cols = minefield.position.rows, minefield.position.cols
    half = len(str(max(rows, cols)))
    presets = {shape: name for name, shape in _PRESETS.items()}
    size = presets.get((rows, cols), f"{cols:0{half}}{rows:0{half}}")
    values = [0] * ((rows * cols + 4) // 5)
    for square in minefield.mine_ids:
        values[square // 5] |= 16 >> square % 5
    return f"{_ADDRESS}?b={size}&m={''.join([_BASE_32[value] for value in values])}\n"


def _write(boards: list[Puzzle]) -> bytes:
    return "".join(_encode(playable(board)) for board in boards).encode()


LINK = Format(
    "link",
    "A link with b= and m=",
    (".link",),
    _recognise,
    _read,
    Writer(_write, extras, several=True),
    rank=75,
    inline=_is_link,
)
