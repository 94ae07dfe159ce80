"""Every way to satisfy some constraints, as a layered graph.

Squares under the same constraints form a *group*, and only how many mines a group
holds matters. The sweep takes one group at a time. Its *state* is what each open
constraint still needs, five bits apiece in one integer; layouts that agree on that
have the same future, so they are counted together.

A count is kept per number of mines, as a polynomial packed into one integer:
coefficient k starts at bit `k * width`.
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


MOST_BYTES = 10**9  # in the graphs of one position, whatever the budget
_EDGE_BYTES = 130  # as measured, with its share of the states


class OverBudget(Exception):
    """The work allowed has run out."""


class Budget:
    """Work left, in steps. Never time, so results are the same on every machine."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget


class Sweep:
    """The graph for some constraints.

    `first_needs` stands in for the need of the first constraint: the graph then has
    one start for each, and they share all the work once that constraint is closed.
    """

    __slots__ = ("constraints", "cost", "edges", "groups", "onward", "size", "width")

    def __init__(
        self,
        constraints: Sequence[Constraint],
        first_needs: Iterable[int],
        budget: Budget,
        room: int = MOST_BYTES,
    ) -> None:
        before = budget.steps
        self.constraints = constraints
        self.groups: list[SquareGroup] = []
        self.edges: list[list[Edge]] = []
        self.size = 0  # roughly, in bytes; it may not pass `room`
        self._build(first_needs, budget, room)
        # A coefficient must hold 8 mines in each of 2 ** squares layouts. On a long
        # frontier the true number of layouts is a far tighter bound, and worth a pass.
        self.width = sum(map(len, self.groups)) + 4
        if self.width > 100:
            self.width = max(self._count_back(0)[0].values(), default=0).bit_length() + 4
            bits = sum(map(len, self.edges)) * self.width * len(self.groups)
            budget.spend(bits // 20_000)
            self.size += bits // 60
            if self.size > room:
                raise OverBudget
        # onward[i][state]: the ways to finish from that state, before group i.
        self.onward = self._count_back(self.width)
        self.cost = before - budget.steps

    def _build(self, first_needs: Iterable[int], budget: Budget, room: int) -> None:
        states = set(first_needs)
        for group, opening, one_each, overflow in _steps(self.constraints):
            # Adding `overflow` sets a field's top bit if it needs more than its room,
            # and adding `nonzero` sets it if it needs any at all.
            top_bits, nonzero = one_each << 4, one_each * 15
            choices = range(len(group) + 1)
            if self.size + len(states) * len(choices) * _EDGE_BYTES > room:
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
        """Count from the far end, and drop the edges that lead nowhere."""
        later = {0: 1}
        onward = [later]
        for index in range(len(self.groups) - 1, -1, -1):
            ways = WAYS[len(self.groups[index])]
            live = self.edges[index] = [edge for edge in self.edges[index] if edge[2] in later]
            here: dict[int, int] = {}
            for state, mines, after in live:
                found = later[after] * ways[mines] << mines * width if mines else later[after]
                here[state] = here[state] + found if state in here else found
            onward.append(here)
            later = here
        onward.reverse()
        return onward


def _steps(constraints: Sequence[Constraint]) -> Iterator[tuple[SquareGroup, int, int, int]]:
    """The groups in sweep order, each with the three masks that `Sweep._build` adds.

    The order always finishes the open constraint with the least left, which keeps
    few open at once. The first constraint starts open, in the lowest field.
    """
    under: dict[int, tuple[int, ...]] = {}
    for index, (squares, _) in enumerate(constraints):
        for square in squares:
            under[square] = under.get(square, ()) + (index,)  # noqa: RUF005
    groups: dict[tuple[int, ...], SquareGroup] = {}
    for square, owners in under.items():
        groups[owners] = groups.get(owners, ()) + (square,)  # noqa: RUF005

    room = [len(squares) for squares, _ in constraints]
    field = {0: 0}  # open constraint: the bit at which its need is kept
    spare: list[int] = []
    while groups:
        current = min(field, key=room.__getitem__) if field else next(iter(groups))[0]
        for square in constraints[current][0]:
            owners = under[square]
            group = groups.pop(owners, None)
            if group is None:
                continue
            opening = one_each = overflow = 0
            for index in owners:
                if index in field:
                    bit = field[index]
                else:
                    bit = spare.pop() if spare else 5 * len(field)
                    field[index] = bit
                    opening += constraints[index][1] << bit
                room[index] -= len(group)
                one_each += 1 << bit
                overflow += (15 - room[index]) << bit
            for index in owners:
                if not room[index]:
                    spare.append(field.pop(index))
            yield group, opening, one_each, overflow


_SMALL_STEPS = 400


class FrontierPart:
    """`counts[k]` layouts use `fewest + k` mines. With no layout, `counts` is empty."""

    __slots__ = ("_empty", "_need", "_sweep", "_tallies", "counts", "fewest", "groups")

    def __init__(self, sweep: Sweep, first_need: int) -> None:
        self._sweep = sweep
        self._need = first_need
        self._tallies: list[list[int]] | None = None
        self._empty: list[SquareGroup] | None = None
        self.groups = sweep.groups
        packed = sweep.onward[0].get(first_need, 0)
        self.fewest = max((packed & -packed).bit_length() - 1, 0) // sweep.width
        self.counts = self._unpack(packed)

    @classmethod
    def count(
        cls, constraints: Sequence[Constraint], budget: Budget, room: int = MOST_BYTES
    ) -> "FrontierPart":
        need = constraints[0][1]
        return cls(Sweep(constraints, (need,), budget, room), need)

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
        """The steps it took to count."""
        return self._sweep.cost

    @property
    def size(self) -> int:
        """The bytes that it takes, roughly."""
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
        """The groups that are empty (False) or full (True) in every layout of a `count`."""
        for group, edges in zip(self.groups, self._sweep.edges):
            held = {mines for _, mines, _ in edges}
            if held in ({0}, {len(group)}):
                yield group, held != {0}

    def empty_groups(self) -> list[SquareGroup]:
        """The groups that hold no mine in any layout."""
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

    def tallies(self, budget: Budget) -> list[list[int]]:
        """For each group, its mines summed over the layouts that `counts` counts."""
        sweep, width = self._sweep, self._sweep.width
        # Multiplying long integers costs more than a step apiece.
        budget.spend(sweep.cost + int(sweep.cost * (width * self.most / 4000) ** 1.6))
        if self._tallies is None:
            tallies = []
            reached = {self._need: 1}
            for group, edges, onward in zip(self.groups, sweep.edges, sweep.onward[1:]):
                ways = WAYS[len(group)]
                following: dict[int, int] = {}
                tally = 0
                for state, mines, after in edges:
                    if state in reached:
                        paths = reached[state]
                        if mines:
                            paths = paths * ways[mines] << mines * width
                            tally += paths * onward[after] * mines
                        following[after] = following[after] + paths if after in following else paths
                tallies.append(self._unpack(tally))
                reached = following
            self._tallies = tallies  # only when whole, as a kept part may serve several threads
        return self._tallies

    def layouts(self, mines: int) -> Iterator[tuple[int, ...]]:
        """Each layout with this many mines, as the squares that hold them."""
        sweep, width = self._sweep, self._sweep.width
        mask = (1 << width) - 1
        stack: list[tuple[int, int, tuple[int, ...]]] = [(0, self._need, ())]
        while stack:
            index, state, placed = stack.pop()
            left = mines - len(placed)
            if left < 0 or not sweep.onward[index][state] >> left * width & mask:
                continue
            if index == len(self.groups):
                yield placed
                continue
            for before, held, after in sweep.edges[index]:
                if before == state:
                    for chosen in combinations(self.groups[index], held):
                        stack.append((index + 1, after, placed + chosen))

    def shows_one_sum(self, seen: Container[int], safe: int) -> bool:
        """Whether `seen` holds the same number of mines in all layouts that spare `safe`."""
        sums = {self._need: 1}  # per state, a bit for each sum so far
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
    """A part for each of `sums` that the first constraint can need; or one with no layout.

    Small ones come up again, from guess to guess and from game to game, so they are kept.
    A kept one is charged what it cost, so that never changes an answer.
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
    return [FrontierPart(sweep, need) for need in sorted(sweep.onward[0]) or sums[:1]]
