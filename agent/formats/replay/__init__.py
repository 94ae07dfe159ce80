"""The formats of recorded games. Each is read as a `Replay`, and can be used as a minefield."""

import re
from functools import partial

from agent.formats.registry import Format, Input, Reading

_LIMIT = 16 << 20  # bytes; a long game records very many moves of the mouse
SIGNED_WITHIN = 4096  # A format's signature lies within this many bytes of the start.


def _recognise(name: str, signature: bytes | None, file: Input) -> bool:
    return file.suffix == f".{name}" or bool(
        signature and re.search(signature, file.data[:SIGNED_WITHIN])
    )


def _read(name: str, file: Input) -> Reading:
    from agent.formats.replay import rawvf, toollib

    return Reading([rawvf.read(file)] if name == "rawvf" else toollib.read(file, name))


def _format(name: str, maker: str, signature: bytes | None, rank: int) -> Format:
    """Return a format. It must rank before `.mbf`, which accepts almost any binary file."""
    recognise, read = partial(_recognise, name, signature), partial(_read, name)
    return Format(
        name, f"A replay {maker}", (f".{name}",), recognise, read, rank=rank, limit=_LIMIT
    )


RAWVF = _format("rawvf", "as text", rb"(?i)\A\W*rawvf_version:|\n[\d.]+ lr [\d ]*\(\d+ \d+\)", 1)
RMV = _format("rmv", "of Viennasweeper", rb"\A\*rmv\0", 2)
MVF = _format("mvf", "of Minesweeper Clone", rb"\A\x11Minesweeper Clone", 3)
AVF = _format("avf", "of Arbiter", rb"(?s)\A.{5}[\x03-\x06].*\[[0-3]\|[^]]{9,99}\|B\d+T", 4)
EVF = _format("evf", "of Metasweeper", None, 5)
EVFS = _format("evfs", "of several Metasweeper games", None, 5)

REPLAYS = (RAWVF, RMV, MVF, AVF, EVF, EVFS)


# The modes of play, in the order of their numbers in an `.evf` file.
MODE_NAMES = (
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

_DIFFER = "so the true odds differ from the ones shown here, which assume a random field"
_CAUTIONS = (
    (r"lucky|guessable|kaboom|(strict|weak) no.?guess", f"moves mines during play, {_DIFFER}"),
    (r"no.?guess|\bng\b", f"deals only fields that need no guess, {_DIFFER}"),
    (r"upk|cheat", "lets a player know more than the board shows, so a guess may not be real"),
    (r"^(|classic|standard|normal|density|win ?7|recursive.*)$", ""),
    (r"", "is unknown to this program; if it moves mines, the true odds are different"),
)


def mode_cautions(mode: str) -> tuple[str, ...]:
    """Return a warning if this mode of play makes the odds in a review unreliable."""
    effect = next(effect for pattern, effect in _CAUTIONS if re.search(pattern, mode.lower()))
    return (f'The mode "{mode[:40]}" {effect}.',) if effect else ()
