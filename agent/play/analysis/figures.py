"""Sets the figures of some guesses side by side, for the terminal and for the page."""

from collections.abc import Sequence

from rules.kit.geometry import Grid
from rules.kit.words import percent
from rules.odds.guesser import Choice, Idea

Table = list[list[str]]  # rows of a label and a cell for each square; the first names the squares


def side_by_side(choices: Sequence[Choice], grid: Grid) -> Table:
    columns = list(map(_figures, choices))
    labels = dict.fromkeys(label for column in columns for label in column)
    return [
        ["", *(str(grid.pair(choice.square)) for choice in choices)],
        *([label, *(column.get(label, "") for column in columns)] for label in labels),
    ]


def _figures(choice: Choice) -> dict[str, str]:
    """Return the figures that rank a square, by their labels."""
    found = {"Judged by": choice.idea.value, "Chance of a mine": percent(1 - choice.safety)}
    match choice.idea:
        case Idea.SEARCH:
            found[f"Layouts won, of {choice.layouts:,}"] = f"{choice.wins:,}"
            found["Chance to win"] = percent(choice.score)
        case Idea.POCKET:
            found["Chance to clear its pocket"] = percent(choice.wins / choice.layouts)
            found["Share of the best in its pocket"] = percent(choice.score)
        case Idea.FIFTY_FIFTY:
            found["Risk that cannot be avoided"] = "all"
        case Idea.LOOKAHEAD:
            found["Chance to survive two moves"] = percent(choice.survival)
            found["Bonus: makes a square certain"] = f"x {choice.bonus:.3f}"
            found["Bonus: settles a likely 50/50"] = f"x {choice.worth:.3f}"
            found["Score"] = f"{choice.score:.3f}"
    return found
