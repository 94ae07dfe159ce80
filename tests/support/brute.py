"""Brute force, which shares no code with the product."""

from functools import cache
from itertools import combinations


@cache
def around(rows, cols, square):
    row, col = divmod(square, cols)
    return tuple(
        other
        for other in range(rows * cols)
        if other != square and abs(other // cols - row) <= 1 and abs(other % cols - col) <= 1
    )


def unknowns(position):
    return [square for square, shown in enumerate(position.status) if shown == -4]


def layouts(position):
    """Every set of mines that fits, flags included."""
    flags = frozenset(square for square, shown in enumerate(position.status) if shown == -2)
    numbers = [
        (around(position.rows, position.cols, square), shown)
        for square, shown in enumerate(position.status)
        if shown >= 0
    ]
    if position.mines < len(flags):
        return []
    placings = map(flags.union, combinations(unknowns(position), position.mines - len(flags)))
    return [m for m in placings if all(len(m.intersection(near)) == n for near, n in numbers)]


def certain(position):
    """By square: True for a mine, False for safe."""
    fitting = layouts(position)
    seen = {square: {square in mines for mines in fitting} for square in unknowns(position)}
    return {square: values.pop() for square, values in seen.items() if len(values) == 1}


def wins_by_first_move(position):
    """For each unknown, how many layouts best play wins after revealing it."""
    near = {s: around(position.rows, position.cols, s) for s in unknowns(position)}

    def after(fitting, hidden, square):
        groups = {}
        for mines in fitting:
            if square not in mines:
                groups.setdefault(len(mines.intersection(near[square])), []).append(mines)
        return sum(best(frozenset(group), hidden - {square}) for group in groups.values())

    @cache
    def best(fitting, hidden):
        return 1 if len(fitting) == 1 else max(after(fitting, hidden, s) for s in hidden)

    return {square: after(layouts(position), frozenset(near), square) for square in near}
