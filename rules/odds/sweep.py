"""Counts the layouts of one part of the frontier, by dynamic programming.

Squares under the same constraints form a *group*. Only the number of mines in a group matters.
The sweep takes one group at a time. A constraint is *open* if the sweep has passed some of its
groups but not all. The *state* says how many mines each open constraint still needs, with five
bits for each in one integer. Layouts that reach the same state can be finished in the same ways,
so they are counted together.

Layouts are counted separately for each number of mines. Those counts are the coefficients of a
polynomial, which is packed into one integer: coefficient k starts at bit `k * width`.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb

Constraint = tuple[tuple[int, ...], int]  # squares, and how many of them are mines
SquareGroup = tuple[int, ...]
Edge = tuple[int, int, int]  # state before, mines in the group, state after

# WAYS[size][mines]. A group lies under one number, so it has 8 squares at most.
WAYS = [[comb(size, mines) for mines in range(size + 1)] for size in range(9)]


MOST_BYTES = 10**9  # the memory that counting one position may take, whatever the budget
_EDGE_BYTES = 130  # the measured size of an edge, with its share of the states
_SMALL_STEPS = 400  # a part that takes no more steps than this is cached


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


class Sweep:
    """A layered graph in which each path is one way to satisfy the constraints.

    `first_needs` replaces the number of mines that the first constraint needs. The graph has one
    start for each of those numbers, and they share their work.
    """

    __slots__ = ("constraints", "cost", "edges", "groups", "size", "ways_to_finish", "width")

    def __init__(
        self,
        constraints: Sequence[Constraint],
        first_needs: Iterable[int],
        budget: Budget,
        most_bytes: int = MOST_BYTES,
    ) -> None:
        before = budget.steps
        self.constraints = constraints
        self.groups: list[SquareGroup] = []
        self.edges: list[list[Edge]] = []
        self.size = 0  # an estimate of the memory used, in bytes
        self._build(first_needs, budget, most_bytes)
        # A coefficient must have room for 8 mines in each of 2 ** squares layouts. A long
        # frontier has far fewer layouts than that, so it pays to count them first.
        self.width = sum(map(len, self.groups)) + 4
        if self.width > 100:
            self.width = max(self._count_back(0)[0].values(), default=0).bit_length() + 4
            bits = sum(map(len, self.edges)) * self.width * len(self.groups)
            budget.spend(bits // 20_000)
            self.size += bits // 60
            if self.size > most_bytes:
                raise OverBudget
        # ways_to_finish[i][state]: the polynomial for that state, before group i.
        self.ways_to_finish = self._count_back(self.width)
        self.cost = before - budget.steps

    def _build(self, first_needs: Iterable[int], budget: Budget, most_bytes: int) -> None:
        """Add one layer of edges for each group."""
        states = set(first_needs)
        for group, opening, one_each, overflow in _sweep_order(self.constraints):
            # Adding `overflow` sets the top bit of a constraint's field if it needs more mines
            # than it has squares left. Adding `nonzero` sets that bit if it needs any mine.
            top_bits, nonzero = one_each << 4, one_each * 15
            choices = range(len(group) + 1)
            if self.size + len(states) * len(choices) * _EDGE_BYTES > most_bytes:
                raise OverBudget
            edges = []
            for state in states:
                after = state + opening
                for mines in choices:
                    if not (after + overflow) & top_bits:
                        edges.append((state, mines, after))
                    if (after + nonzero) & top_bits != top_bits:
                        break
                    after -= one_each
            budget.spend(len(edges) + 1)
            self.size += len(edges) * _EDGE_BYTES
            states = {edge[2] for edge in edges}
            self.groups.append(group)
            self.edges.append(edges)

    def _count_back(self, width: int) -> list[dict[int, int]]:
        """Count the paths from each state to the end, and drop the edges that lead nowhere."""
        later = {0: 1}
        ways_to_finish = [later]
        for index in range(len(self.groups) - 1, -1, -1):
            ways = WAYS[len(self.groups[index])]
            live = self.edges[index] = [edge for edge in self.edges[index] if edge[2] in later]
            here: dict[int, int] = {}
            for state, mines, after in live:
                found = later[after] * ways[mines] << mines * width if mines else later[after]
                here[state] = here[state] + found if state in here else found
            ways_to_finish.append(here)
            later = here
        ways_to_finish.reverse()
        return ways_to_finish


def _sweep_order(constraints: Sequence[Constraint]) -> Iterator[tuple[SquareGroup, int, int, int]]:
    """Yield the groups in the order of the sweep, each with the masks that `_build` needs.

    `opening` starts the fields of the constraints that the group opens, and `one_each` has a 1 in
    the field of each of its constraints. The sweep always finishes the open constraint that has the
    fewest squares left, so that few are open at once.
    """
    constraints_of: dict[int, tuple[int, ...]] = {}
    for index, (squares, _) in enumerate(constraints):
        for square in squares:
            constraints_of[square] = constraints_of.get(square, ()) + (index,)  # noqa: RUF005
    groups: dict[tuple[int, ...], SquareGroup] = {}
    for square, owners in constraints_of.items():
        groups[owners] = groups.get(owners, ()) + (square,)  # noqa: RUF005

    squares_left = [len(squares) for squares, _ in constraints]
    field = {0: 0}  # for each open constraint, the bit at which its field starts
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
            yield group, opening, one_each, overflow


class FrontierPart:
    """The layouts of some linked constraints that share no square with any others.

    `counts[k]` is the number of layouts with `fewest + k` mines. It is empty if no layout fits.
    """

    __slots__ = ("_empty", "_mines_per_group", "_need", "_sweep", "counts", "fewest", "groups")

    def __init__(self, sweep: Sweep, first_need: int) -> None:
        self._sweep = sweep
        self._need = first_need
        self._mines_per_group: list[list[int]] | None = None
        self._empty: list[SquareGroup] | None = None
        self.groups = sweep.groups
        packed = sweep.ways_to_finish[0].get(first_need, 0)
        self.fewest = max((packed & -packed).bit_length() - 1, 0) // sweep.width
        self.counts = self._unpack(packed)

    @classmethod
    def count(
        cls, constraints: Sequence[Constraint], budget: Budget, most_bytes: int = MOST_BYTES
    ) -> "FrontierPart":
        need = constraints[0][1]
        return cls(Sweep(constraints, (need,), budget, most_bytes), need)

    @property
    def constraints(self) -> list[Constraint]:
        first, *rest = self._sweep.constraints
        return [(first[0], self._need), *rest]

    @property
    def squares(self) -> list[int]:
        return [square for group in self.groups for square in group]

    @property
    def most(self) -> int:
        return self.fewest + len(self.counts) - 1

    @property
    def cost(self) -> int:
        """The steps that counting it took."""
        return self._sweep.cost

    @property
    def size(self) -> int:
        """An estimate of its memory, in bytes."""
        return self._sweep.size

    def _unpack(self, packed: int) -> list[int]:
        width = self._sweep.width
        mask = (1 << width) - 1
        packed >>= self.fewest * width
        coefficients = []
        while packed:
            coefficients.append(packed & mask)
            packed >>= width
        return coefficients

    def settled(self) -> Iterator[tuple[SquareGroup, bool]]:
        """Yield each group that is always empty (False) or always full (True).

        This is quicker than `empty_groups`, but is only right for a part made by `count`.
        """
        for group, edges in zip(self.groups, self._sweep.edges):
            held = {mines for _, mines, _ in edges}
            if held in ({0}, {len(group)}):
                yield group, held != {0}

    def empty_groups(self) -> list[SquareGroup]:
        """Return the groups that hold no mine in any layout."""
        if self._empty is None:
            empty, reached = [], {self._need}
            for group, edges in zip(self.groups, self._sweep.edges):
                following, held = set(), 0
                for state, mines, after in edges:
                    if state in reached:
                        following.add(after)
                        held += mines
                if not held:
                    empty.append(group)
                reached = following
            self._empty = empty
        return self._empty

    def mines_per_group(self, budget: Budget) -> list[list[int]]:
        """Return, for each group, its mines summed over the layouts of each entry of `counts`."""
        sweep, width = self._sweep, self._sweep.width
        # Multiplying long integers costs more than one step.
        budget.spend(sweep.cost + int(sweep.cost * (width * self.most / 4000) ** 1.6))
        if self._mines_per_group is None:
            found = []
            reached = {self._need: 1}
            for group, edges, later in zip(self.groups, sweep.edges, sweep.ways_to_finish[1:]):
                ways = WAYS[len(group)]
                following: dict[int, int] = {}
                tally = 0
                for state, mines, after in edges:
                    if state in reached:
                        paths = reached[state]
                        if mines:
                            paths = paths * ways[mines] << mines * width
                            tally += paths * later[after] * mines
                        following[after] = following[after] + paths if after in following else paths
                found.append(self._unpack(tally))
                reached = following
            self._mines_per_group = found  # set last, because threads may share a cached part
        return self._mines_per_group

    def layouts(self, mines: int) -> Iterator[tuple[int, ...]]:
        """Yield each layout with this many mines, as the squares that hold them."""
        sweep, width = self._sweep, self._sweep.width
        mask = (1 << width) - 1
        stack: list[tuple[int, int, tuple[int, ...]]] = [(0, self._need, ())]
        while stack:
            index, state, placed = stack.pop()
            left = mines - len(placed)
            if left < 0 or not sweep.ways_to_finish[index][state] >> left * width & mask:
                continue
            if index == len(self.groups):
                yield placed
                continue
            for before, held, after in sweep.edges[index]:
                if before == state:
                    for chosen in combinations(self.groups[index], held):
                        stack.append((index + 1, after, placed + chosen))

    def shows_one_sum(self, seen: Container[int], safe: int) -> bool:
        """Return whether `seen` holds equally many mines in all layouts with none on `safe`."""
        sums = {self._need: 1}  # for each state, one bit for each sum that can reach it
        for group, edges in zip(self.groups, self._sweep.edges):
            inside = sum(square in seen for square in group)
            outside = len(group) - inside - (safe in group)
            following: dict[int, int] = {}
            for state, mines, after in edges:
                if state in sums:
                    for added in range(max(mines - outside, 0), min(mines, inside) + 1):
                        following[after] = following.get(after, 0) | sums[state] << added
            sums = following
        return sums.get(0, 0).bit_count() <= 1


def parts_by_sum(
    constraints: tuple[Constraint, ...], sums: tuple[int, ...], budget: Budget
) -> list[FrontierPart]:
    """Return a part for each of `sums` that the first constraint can hold.

    If it can hold none of them, return one part with no layout. Small parts are cached, because
    they come up often. A cached part costs the same steps again, so no answer depends on the cache.
    """
    if parts := _small_parts(constraints, sums):
        budget.spend(parts[0].cost)
        return parts
    return _parts(Sweep(constraints, sums, budget), sums)


@lru_cache(maxsize=1024)
def _small_parts(constraints: tuple[Constraint, ...], sums: tuple[int, ...]) -> list[FrontierPart]:
    try:
        return _parts(Sweep(constraints, sums, Budget(_SMALL_STEPS)), sums)
    except OverBudget:
        return []


def _parts(sweep: Sweep, sums: tuple[int, ...]) -> list[FrontierPart]:
    return [FrontierPart(sweep, need) for need in sorted(sweep.ways_to_finish[0]) or sums[:1]]
