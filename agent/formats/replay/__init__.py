"""Recorded games. Each is read as a `Replay`, which is a minefield to every command."""

import re
from functools import partial

from agent.formats.registry import Format, Input, Reading

_LIMIT = 16 << 20  # a long game is mostly moves of the mouse
SIGNED_WITHIN = 4096  # bytes


def _recognise(name: str, signature: bytes | None, file: Input) -> bool:
    return file.suffix == f".{name}" or bool(
        signature and re.search(signature, file.data[:SIGNED_WITHIN])
    )


def _read(name: str, file: Input) -> Reading:
    from agent.formats.replay import rawvf, toollib

    return Reading([rawvf.read(file) if name == "rawvf" else toollib.read(file, name)])


def _format(name: str, maker: str, signature: bytes | None, rank: int) -> Format:
    """They rank before `.mbf`, which takes any binary file with a 0 for its third byte."""
    recognise, read = partial(_recognise, name, signature), partial(_read, name)
    return Format(
        name, f"A replay {maker}", (f".{name}",), recognise, read, rank=rank, limit=_LIMIT
    )


RAWVF = _format("rawvf", "as text", rb"(?i)\A\W*rawvf_version:|\n[\d.]+ lr [\d ]*\(\d+ \d+\)", 1)
RMV = _format("rmv", "of Viennasweeper", rb"\A\*rmv\0", 2)
MVF = _format("mvf", "of Minesweeper Clone", rb"\A\x11Minesweeper Clone", 3)
AVF = _format("avf", "of Arbiter", rb"(?s)\A.{5}[\x03-\x06].*\[[0-3]\|[^]]{9,99}\|B\d+T", 4)
EVF = _format("evf", "of Metasweeper", None, 5)

REPLAYS = (RAWVF, RMV, MVF, AVF, EVF)


# By the number that `.evf` gives each.
NAMES = (
    "classic",
    "upk",
    "cheat",
    "density",
    "win7",
    "no guess",
    "strict no guess",
    "weak no guess",
    "lucky",
    "guessable no guess",
    "guessable",
    "recursive chords",
    "recursive flags",
    "recursive chords and flags",
    "no guess, recursive chords",
    "no guess, recursive flags",
    "no guess, recursive chords and flags",
)

_DIFFER = "so the true odds differ from those given, which are for a field dealt at random"
_CAUTIONS = (
    (r"lucky|guessable|kaboom|(strict|weak) no.?guess", f"moves mines during play, {_DIFFER}"),
    (r"no.?guess|\bng\b", f"deals only fields that need no guess, {_DIFFER}"),
    (r"upk|cheat", "lets a player know more than was on show, so a guess may have been none"),
    (r"^(|classic|standard|normal|density|win ?7|recursive.*)$", ""),
    (r"", "is not one that is known here; if it moves mines, the true odds differ"),
)


def cautions(mode: str) -> tuple[str, ...]:
    effect = next(effect for pattern, effect in _CAUTIONS if re.search(pattern, mode.lower()))
    return (f'The mode "{mode[:40]}" {effect}.',) if effect else ()
