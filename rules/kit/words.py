"""Small phrases from which messages and reasons are built."""

from collections.abc import Sequence
from decimal import Decimal

from rules.kit.geometry import Grid

MOST_LISTED = 8


def count(amount: int, noun: str) -> str:
    """Return a phrase such as "1 mine" or "2,000 mines"."""
    return f"1 {noun}" if amount == 1 else f"{rounded(amount)} {noun}s"


def rounded(amount: int) -> str:
    """Return a number with commas, or a long one in the form "about 3.2 x 10^104"."""
    if amount < 10**9:
        return f"{amount:,}"
    digits, power = f"{Decimal(amount):.1e}".split("e+")
    return f"about {digits} x 10^{power}"


def joined(items: Sequence[str]) -> str:
    """Return all the items in the form "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def listing(items: Sequence[str], total: int = 0) -> str:
    """Return "a, b and c", or for a long list its first items and then "and 5 more".

    If `items` is only the start of the list, `total` is the length of the whole.
    """
    total = total or len(items)
    if total > MOST_LISTED:
        return f"{', '.join(items[: MOST_LISTED - 1])} and {total - MOST_LISTED + 1:,} more"
    return joined(items)


def places(squares: Sequence[int], grid: Grid) -> str:
    """Return these square ids in the form "(0, 1) and (0, 2)"."""
    named = [str(grid.pair(square)) for square in squares[:MOST_LISTED]]
    return listing(named, len(squares))


def amount(least: int, most: int, room: int) -> str:
    """Return the bounds on the mines in `room` squares, as "at most 1 mine" or "1 to 2 mines"."""
    if least == most:
        return f"exactly {count(most, 'mine')}" if most else "no mine"
    if most >= room:
        return f"at least {count(least, 'mine')}"
    return f"{least} to {most} mines" if least else f"at most {count(most, 'mine')}"


def percent(chance: float) -> str:
    """Return a percentage with one decimal. An uncertain chance never shows as 0% or 100%."""
    if 0 < chance < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= chance < 1 else f"{chance:.1%}"


def chance_of_mine(risk: float) -> str:
    """Return a phrase such as "an 11.2% chance of a mine". All prose gives a square's odds so."""
    bound, _, figure = percent(risk).rpartition(" ")
    article = "an" if figure.startswith(("8", "11", "18")) else "a"
    before = {"under": "less than ", "over": "more than "}.get(bound, "")
    return f"{before}{article} {figure} chance of a mine"
