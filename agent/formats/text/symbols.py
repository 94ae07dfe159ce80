"""What symbols are known to mean, and what it costs to suppose that one does."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from agent.formats.lines import DIGITS
from agent.formats.text.marks import EMPTY

# The forms that the manual gives. They win every tie.
_GRID = {**dict.fromkeys(["*", "x", "X", "-1"], "mine"), ".": "0", "-": "0"}
_TYPED = {**dict.fromkeys("?#.Hh", "hidden"), **dict.fromkeys("F⚑🚩", "flag")}
PLAIN = frozenset([*_GRID, *_TYPED, *DIGITS])

_KINDS: list[tuple[Iterable[str], dict[str, int]]] = [
    ([*"?HhUu❓❔▒▓█▩", "10"], {"hidden": 0}),
    ("#", {"hidden": 0, "mine": 1}),
    (".-—_·•\u2219□■▢☐░▫▪◻◼◽◾⬜⬛🟦🟩🟫🟨🟧🟪🔲🔳⚪⚫", {"hidden": 0, "0": 0, "safe": 3}),
    ("oO⭕○", {"hidden": 0, "0": 0, "mine": 2, "safe": 3}),
    (["", EMPTY], {"0": 0, "hidden": 2}),
    ([*"Ff⚑⚐🚩🏴🏳🏁⛳P", "11"], {"flag": 0}),
    ("!", {"flag": 0, "mine": 1}),
    ("+", {"flag": 1, "hidden": 1}),
    (["-2"], {"flag": 0, "hidden": 0}),
    ("xX×❌✖@", {"mine": 0, "hidden": 1}),
    ([*"*\u2217✱9●🟥", "-1"], {"mine": 0, "hidden": 2}),
    ([*"Mm💣💥✹☼¤", "True"], {"mine": 0}),
    ("Bb", {"0": 0, "mine": 1}),
    ("E", {"safe": 0, "hidden": 1, "0": 1}),
    ("~", {"safe": 0, "hidden": 1}),
    (["S", "False"], {"safe": 0}),
    *[(digit, {digit: 0}) for digit in DIGITS],
]
KNOWN = {symbol: costs for symbols, costs in _KINDS for symbol in symbols}

_UNLIKELY = 3
_FAR_FETCHED = 8
_MOST_IN_DOUBT = 6  # symbols with several meanings; no board has more


class Key(NamedTuple):
    """One meaning for each symbol of a board. `field` is whether it shows where the mines are."""

    meanings: Mapping[str, str]
    field: bool
    cost: float
    plain: bool


def keys(used: Iterable[str], given: Mapping[str, str], kind: str | None) -> list[Key]:
    """The ways to read these symbols, cheapest first. `kind` may be "grid" or "position"."""
    return _keys(tuple(sorted(used)), tuple(given.items()), kind)


@lru_cache(maxsize=256)
def _keys(used: tuple[str, ...], pairs: tuple[tuple[str, str], ...], kind: str | None) -> list[Key]:
    given = {symbol: meaning for symbol, meaning in pairs if symbol in used}
    choices = [{given[symbol]: 0} if symbol in given else KNOWN[symbol] for symbol in used]
    if used == ("0", "1") and "1" not in given:
        choices[1] = {"1": 0, "mine": 1}
    if sum(len(each) > 1 for each in choices) > _MOST_IN_DOUBT:
        return []
    found = []
    for chosen in product(*choices):
        meanings = dict(zip(used, chosen))
        cost = sum(each[meaning] for each, meaning in zip(choices, chosen))
        field = kind != "position" and _shows_mines(meanings, given)
        forms = _GRID if field else _TYPED
        plain = all(s in given or m == forms.get(s, s) for s, m in meanings.items())
        total = cost + _oddness(meanings, given, field)
        if (field or kind != "grid") and (plain or total <= _FAR_FETCHED):
            found.append(Key(meanings, field, total, plain))
    return sorted(found, key=lambda key: (key.cost, not key.plain))


def _shows_mines(meanings: Mapping[str, str], given: Mapping[str, str]) -> bool:
    meant = set(meanings.values())
    empty = meant <= {"0", "safe"} and all(s in given or s in list(".-0E") for s in meanings)
    return "hidden" not in meant and ("mine" in meant or empty)


def _oddness(meanings: Mapping[str, str], given: Mapping[str, str], field: bool) -> float:
    """People use one symbol for one thing, and show a position for the sake of its numbers."""
    cost = 0.0
    for meaning in ("hidden", "0", "safe", "mine"):
        alike = {symbol for symbol in meanings if meanings[symbol] == meaning}
        guessed = alike - given.keys()
        extra = len({symbol.upper() for symbol in guessed}) + (guessed != alike) - 1
        if extra < 1 or (field and guessed <= PLAIN and meaning != "hidden"):
            continue
        if meaning == "mine":  # the one that went off may differ
            usual = all(KNOWN[symbol].get("mine") == 0 for symbol in guessed)
            cost += 4 if usual else _FAR_FETCHED + 1
        elif guessed <= PLAIN or (
            len(guessed - {"?", "❓"}) < 2 and guessed.isdisjoint(["", EMPTY])
        ):
            cost += _UNLIKELY * extra
        else:
            cost += _FAR_FETCHED + 1
    meant = set(meanings.values())
    if ("flag" if field else "mine") in meant:
        cost += _UNLIKELY
    numbers = [s for s, m in meanings.items() if m in DIGITS and (s in DIGITS or s in given)]
    if not field and not numbers and len(meanings) > 1:
        cost += 2 * _UNLIKELY
    rare = any(m == "safe" and s not in given and KNOWN[s][m] for s, m in meanings.items())
    if rare and (not numbers or any(m == "0" != s for s, m in meanings.items())):
        cost += _FAR_FETCHED
    if "m" in meanings and "m" not in given and not meanings.keys().isdisjoint("Hh"):
        cost += _FAR_FETCHED  # a .mine file without its header, in which H is safe
    return cost
