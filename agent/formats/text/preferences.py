"""The order in which the readings of an ambiguous text are preferred.

Each reading lists the preferences that it breaks. Of two readings, the better one breaks the
first preference on which they differ less often. The manual has the same list.
"""

from enum import Enum


class Prefer(Enum):
    NUMBERS_FIT = "The numbers agree with some layout of mines."
    FLAGS_AND_TOTAL_FIT = "The flags and the total agree with that layout too."
    GIVEN_SYMBOLS = "Every symbol that the user has explained is on the board."
    SHOWS_A_NUMBER = "A position shows at least one number."
    SAME_TOTAL = "A minefield has the total that the user gave, and the user cut no edge."
    NO_STRAY_LINE = "What looks like a title, a separator or labels is not part of the board."
    NO_LOST_ROW = "What looks like a row is part of the board."
    NO_RARE_MEANING = "No symbol of a position has a rare meaning."
    ZEROS_ARE_OPEN = "A symbol that stands for 0 touches no hidden square."
    ONE_SYMBOL_EACH = "Each kind of square has only one symbol, unless all are standard."
    MINES_OR_FLAGS = "A position shows no mines, and a minefield shows no flags."
    ALL_NUMBERS = "A minefield that shows numbers shows all of them."
    ONE_STANDARD_SYMBOL = "Each kind of square has only one symbol, even if all are standard."
    # The preferences above are strong, and those below are weak.
    HASH_IS_A_MINE = "If no total is given, `#` is a mine, as on puzzle sites."
    USUAL_MEANING = "Each symbol has its usual meaning."
    SOMETHING_TO_SOLVE = "A position has something to work out."
    USUAL_CELLS = "Blanks and dashes are cut into cells in the usual way."
    FEWEST_LEFT_OUT = "As little as possible is left out."
    STANDARD_SYMBOLS = "The symbols are the standard ones."
    FEW_MINES = "Fewer than half of the squares are mines."


Broken = tuple[Prefer, ...]  # a preference is listed once for each time that it is broken

ORDER = list(Prefer)
STRONG = frozenset(ORDER[: ORDER.index(Prefer.HASH_IS_A_MINE)])


def rank(broken: Broken) -> list[int]:
    """Return a key by which the better of two readings sorts first."""
    return [broken.count(preference) for preference in ORDER]


def strong_count(broken: Broken) -> int:
    return sum(preference in STRONG for preference in broken)


def when(condition: object, preference: Prefer) -> Broken:
    """Return that the preference is broken if the condition holds."""
    return (preference,) if condition else ()
