"""What a user can say about how to read a file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from agent.errors import BadInput
from agent.formats.lines import plain
from agent.formats.text.marks import unmarked
from agent.game.position import edges

MEANINGS = ("hidden", "flag", "mine", "safe", *"012345678")
Symbols = str | Mapping[str, str | int]

_NAMED = {"space": "", "blank": "", "empty": "", "comma": ",", "dash": "-"}
_PAIR = re.compile(r"(,|[^,]*?)=\s*(\w+)\s*(?:,|$)")


@dataclass(frozen=True)
class ReadOptions:
    """In `symbols`, "" is a blank square. A `cut` of None leaves the edges to the file."""

    mines: int | None = None
    format: str | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    cut: frozenset[str] | None = None

    @classmethod
    def of(
        cls,
        mines: int | None = None,
        format: str | None = None,
        symbols: Symbols | None = None,
        cut: str | Iterable[str] | None = None,
    ) -> "ReadOptions":
        """From values as a user gives them. An empty one is not given."""
        sides = None if cut is None or cut == "" else edges(cut)
        return cls(mines, format or None, meanings(symbols or {}), sides)


def meanings(symbols: Symbols) -> dict[str, str]:
    """From "x=hidden,.=0", or a mapping."""
    if isinstance(symbols, str):
        if len(symbols) > 2000 or _PAIR.sub("", symbols).strip():
            raise BadInput(f"write symbols as in 'x=hidden,.=0,!=flag', not {symbols[:40]!r}")
        pairs = _PAIR.findall(symbols)
    else:
        pairs = list(symbols.items())
    found: dict[str, str] = {}
    for written, value in pairs:
        symbol, meaning = unmarked(plain(str(written))).strip(), str(value).lower()
        if meaning not in MEANINGS:
            cause = f"a symbol means hidden, flag, mine, safe or a digit 0 to 8, not {meaning!r}"
            raise BadInput(cause)
        if found.setdefault(_NAMED.get(symbol, symbol), meaning) != meaning:
            raise BadInput(f"the symbol {symbol!r} is given two meanings")
    return found


def spelt(symbols: Mapping[str, str]) -> str:
    """What `meanings` reads."""
    names = {symbol: name for name, symbol in _NAMED.items() if name not in ("space", "empty")}
    return ",".join(f"{names.get(symbol, symbol)}={meaning}" for symbol, meaning in symbols.items())
