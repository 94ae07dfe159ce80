"""Counts the layouts of one part of the frontier, by dynamic programming.

Squares under the same constraints form a *group*. Only the number of mines in a group matters.
The sweep takes one group at a time. A constraint is *open* if the sweep has passed some of its
groups but not all. The *state* says how many mines each open constraint still needs, with five
bits for each in one integer. Layouts that reach the same state can be finished in the same ways,
so they are counted together.

Layouts are counted separately for each number of mines. Those counts are the coefficients of a
polynomial, which is packed into one integer: coefficient k starts at bit `k * width`.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from math import comb
from operator import add

Constraint = tuple[tuple[int, ...], int]  # squares, and how many of them are mines
SquareGroup = tuple[int, ...]
Edge = tuple[int, int, int]  # state before, mines in the group, state after
Paths = dict[int, int]  # a packed polynomial for each state
_Step = tuple[SquareGroup, int, int, int]  # a group and its masks: see `_sweep_order`

# WAYS[size][mines]. A group lies under one number, so it has 8 squares at most.
WAYS = [[comb(size, mines) for mines in range(size + 1)] for size in range(9)]
_CHOICES = [list(enumerate(ways)) for ways in WAYS]

MOST_BYTES = 10**9  # the memory that counting one position may take, whatever the budget
_EDGE_BYTES = 130  # the measured size of an edge, with its share of the states
_FEW_STEPS = 100_000  # a longer sweep keeps no states until it is known to fit the budget
_LONG_PART = 96  # with more squares, the length of the polynomials counts towards the budget


class OverBudget(Exception):
    """The work allowed has run out."""


class Budget:
    """The work that is left. It is in steps, not seconds, so that every machine agrees."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget


class FrontierPart:
    """The layouts of some constraints that share no square with any others.

    They form a layered graph. `edges[i]` leads across `groups[i]`, and each path from state 0 to
    state 0 is one way to satisfy the constraints. Every edge lies on such a path.

    `counts[k]` is the number of layouts with `fewest + k` mines. It is empty if no layout fits.
    """

    def __init__(
        self,
        constraints: Sequence[Constraint],
        groups: list[SquareGroup],
        edges: list[list[Edge]],
        width: int,
        cost: int,
        size: int,
    ) -> None:
        self.constraints, self.groups, self.edges, self.width = constraints, groups, edges, width
        self.cost = cost  # the steps that counting it took
        self.size = size  # an estimate of its memory, in bytes
        # The polynomials of a large part fill much memory, so they are kept only if they are used.
        (start,) = self.to_finish[:1] if cost <= _FEW_STEPS else deque(self._count_back(), 1)
        packed = start.get(0, 0)
        self.fewest = max((packed & -packed).bit_length() - 1, 0) // width
        self.most = (packed.bit_length() - 1) // width
        self.counts = self._unpack([packed])[0]
        # Its squares, each with the index of its group.
        self.squares = {square: index for index, group in enumerate(groups) for square in group}
        # The cost of one pass that multiplies polynomials. Long ones take more than a step.
        self.tally_steps = cost + int(cost * (width * max(self.most, 0) / 4000) ** 1.6)

    @classmethod
    def count(
        cls, constraints: Sequence[Constraint], budget: Budget, most_bytes: int = MOST_BYTES
    ) -> "FrontierPart":
        order, before = _sweep_order(constraints), budget.steps
        edges, layouts = _live_edges(order, _states(order, budget, most_bytes))
        groups, width = [step[0] for step in order], layouts.bit_length() or 1
        size = (before - budget.steps - len(groups)) * _EDGE_BYTES
        if sum(map(len, groups)) > _LONG_PART:
            bits = sum(map(len, edges)) * width * len(groups)
            budget.spend(bits // 20_000)
            if (size := size + bits // 60) > most_bytes:
                raise OverBudget
        return cls(constraints, groups, edges, width, before - budget.steps, size)

    @classmethod
    def joined(cls, parts: Sequence["FrontierPart"]) -> "FrontierPart":
        """Return several parts as one. Each ends in the state in which the next one starts."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            [constraint for part in parts for constraint in part.constraints],
            [group for part in parts for group in part.groups],
            [edges for part in parts for edges in part.edges],
            sum([part.width for part in parts]) or 1,
            sum([part.cost for part in parts]),
            sum([part.size for part in parts]),
        )

    @cached_property
    def to_finish(self) -> list[Paths]:
        """The ways to finish from each state before group i."""
        return list(self._count_back())[::-1]

    def _count_back(self) -> Iterator[Paths]:
        width, later = self.width, {0: 1}
        yield later
        for group, edges in zip(reversed(self.groups), reversed(self.edges)):
            ways = WAYS[len(group)]
            here: Paths = {}
            for state, mines, after in edges:
                found = later[after] * ways[mines] << mines * width if mines else later[after]
                here[state] = here[state] + found if state in here else found
            yield (later := here)

    def _unpack(self, polynomials: list[int]) -> list[list[int]]:
        width = self.width
        mask, shifts = (1 << width) - 1, range(self.fewest * width, self.most * width + 1, width)
        return [[packed >> shift & mask for shift in shifts] for packed in polynomials]

    @cached_property
    def settled(self) -> list[tuple[SquareGroup, bool]]:
        """The groups that are always empty (False) or always full (True)."""
        found = []
        for group, edges in zip(self.groups, self.edges):
            held = edges[0][1] if edges else -1
            if held in (0, len(group)) and all(mines == held for _, mines, _ in edges):
                found.append((group, held > 0))
        return found

    @cached_property
    def plain_ways(self) -> list[tuple[list[int], list[int]]]:
        """The `group_ways` of each group."""
        return [group_ways((self.width,) * len(group)) for group in self.groups]

    @cached_property
    def _forward(self) -> tuple[list[Paths], list[list[int]]]:
        to_reach, tallies = [{0: 1}], []
        for edges, (ways, mined), later in zip(self.edges, self.plain_ways, self.to_finish[1:]):
            following, tally = cross_and_tally(to_reach[-1], edges, ways, mined, later)
            to_reach.append(following)
            tallies.append(tally)
        return to_reach, self._unpack(tallies)

    @property
    def to_reach(self) -> list[Paths]:
        """The ways to reach each state before group i."""
        return self._forward[0]

    @cached_property
    def edges_back(self) -> list[list[Edge]]:
        """The edges, each turned to point the other way."""
        return [[edge[::-1] for edge in edges] for edges in self.edges]

    def tallies(self, budget: Budget) -> list[list[int]]:
        """Return, for each group, how many layouts in `counts` have a mine on a square of it."""
        budget.spend(self.tally_steps)
        return self._forward[1]

    def layouts(self, mines: int) -> Iterator[tuple[int, ...]]:
        """Yield each layout with this many mines, as the squares that hold them."""
        width = self.width
        mask = (1 << width) - 1
        stack: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
        while stack:
            index, state, placed = stack.pop()
            left = mines - len(placed)
            if left < 0 or not self.to_finish[index][state] >> left * width & mask:
                continue
            if index == len(self.groups):
                yield placed
                continue
            for before, held, after in self.edges[index]:
                if before == state:
                    for chosen in combinations(self.groups[index], held):
                        stack.append((index + 1, after, placed + chosen))


@lru_cache(maxsize=512)
def group_ways(shifts: tuple[int, ...]) -> tuple[list[int], list[int]]:
    """Return the polynomials for 0 to 8 mines on some squares, and those with a mine on the last.

    A mine on a square shifts the polynomial by that square's entry of `shifts`.
    """
    if not shifts:
        return [1] + [0] * 8, [0] * 9
    without, shift = group_ways(shifts[:-1])[0], shifts[-1]
    mined = [0] + [ways << shift for ways in without[:-1]]
    return list(map(add, without, mined)), mined


def cross(paths: Paths, edges: list[Edge], ways: list[int]) -> Paths:
    """Extend the paths across one group, which holds k mines in `ways[k]` ways."""
    following: Paths = {}
    for state, mines, after in edges:
        found = paths[state] * ways[mines] if mines else paths[state]
        following[after] = following[after] + found if after in following else found
    return following


def cross_and_tally(
    paths: Paths, edges: list[Edge], ways: list[int], mined: list[int], beyond: Paths
) -> tuple[Paths, int]:
    """Do as `cross` does. Also count the whole paths, if the group is filled in `mined` ways."""
    following: Paths = {}
    tally = 0
    for state, mines, after in edges:
        found = paths[state]
        if mines:
            tally += beyond[after] * mined[mines] * found
            found *= ways[mines]
        following[after] = following[after] + found if after in following else found
    return following, tally


def _sweep_order(constraints: Sequence[Constraint]) -> list[_Step]:
    """Return the groups in the order of the sweep, each with three masks.

    `opening` starts the fields of the constraints that the group opens, and `one_each` has a 1 in
    the field of each of its constraints. Adding `overflow` sets the top bit of such a field if it
    needs more mines than it has squares left. The sweep always finishes the open constraint that
    has the fewest squares left, so that few are open at once.
    """
    constraints_of: dict[int, tuple[int, ...]] = {}
    for index, (squares, _) in enumerate(constraints):
        for square in squares:
            constraints_of[square] = constraints_of.get(square, ()) + (index,)  # noqa: RUF005
    groups: dict[tuple[int, ...], SquareGroup] = {}
    for square, owners in constraints_of.items():
        groups[owners] = groups.get(owners, ()) + (square,)  # noqa: RUF005

    order = []
    squares_left = [len(squares) for squares, _ in constraints]
    field: dict[int, int] = {}  # for each open constraint, the bit at which its field starts
    free_fields: list[int] = []
    while groups:
        current = min(field, key=squares_left.__getitem__) if field else next(iter(groups))[0]
        for square in constraints[current][0]:
            owners = constraints_of[square]
            group = groups.pop(owners, None)
            if group is None:
                continue
            opening = one_each = overflow = 0
            for index in owners:
                if index in field:
                    bit = field[index]
                else:
                    bit = free_fields.pop() if free_fields else 5 * len(field)
                    field[index] = bit
                    opening += constraints[index][1] << bit
                squares_left[index] -= len(group)
                one_each += 1 << bit
                overflow += (15 - squares_left[index]) << bit
            for index in owners:
                if not squares_left[index]:
                    free_fields.append(field.pop(index))
            order.append((group, opening, one_each, overflow))
    return order


def _states(order: list[_Step], budget: Budget, most_bytes: int) -> list[tuple[int, ...]]:
    """Return the states that can be reached before each group, and after the last."""
    before = budget.steps
    kept: list[tuple[int, ...]] = [(0,)]
    for states in _sweep(order, budget, most_bytes):
        if before - budget.steps <= _FEW_STEPS:
            kept.append(tuple(states))
    if len(kept) <= len(order):
        kept[1:] = map(tuple, _sweep(order, Budget(before), most_bytes))
    return kept


def _sweep(order: list[_Step], budget: Budget, most_bytes: int) -> Iterator[set[int]]:
    """Yield the states that can be reached after each group. Each edge costs one step."""
    states, room = {0}, most_bytes // _EDGE_BYTES
    for group, opening, one_each, overflow in order:
        if len(states) * (len(group) + 1) > room:
            raise OverBudget
        following, edges, top_bits = set(), 0, one_each << 4
        changes = range(opening, opening - len(group) * one_each - 1, -one_each)
        for state in states:
            for change in changes:
                after = state + change
                if after & top_bits:  # A constraint has had too many mines.
                    break
                if not (after + overflow) & top_bits:
                    following.add(after)
                    edges += 1
        budget.spend(edges + 1)
        room -= edges
        yield (states := following)


def _live_edges(order: list[_Step], states: list[tuple[int, ...]]) -> tuple[list[list[Edge]], int]:
    """Return the edges that lead to the end, and the number of layouts. This uses up `states`."""
    layers, later = [], dict.fromkeys(states.pop(), 1)
    for group, opening, one_each, _ in reversed(order):
        edges, here, choices = [], {}, _CHOICES[len(group)]
        for state in states.pop():
            after, layouts = state + opening, 0
            for mines, ways in choices:
                if after in later:
                    edges.append((state, mines, after))
                    layouts += ways * later[after]
                after -= one_each
            if layouts:
                here[state] = layouts
        layers.append(edges)
        later = here
    return layers[::-1], later.get(0, 0)
