"""Keeps the facts that describe the board up to date in working memory.

Most of these facts are retracted before anything has read them. So where the matcher allows it
they are lazy: a fact gets its number when it is asserted, and is made when it is first read.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product

from experta import Fact
from experta.abstract import Matcher

from agent.engine.experta.compat import WorkingMemory, empty_fact, fill_fact
from agent.engine.experta.matcher.indexed import IndexedMatcher
from agent.engine.experta.matcher.plan import Slot
from rules.kit.board import TOTAL, Board
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN, MinefieldVariables, MineSquare, Remaining
from rules.kit.geometry import PICK


@cache
def _squares_off_the_frontier() -> list[dict[Slot, object]]:
    """Return every way in which a square that lists no unknown can fill these three slots."""
    hidden = [(status, 0) for status in (UNKNOWN, FLAGGED_MINE, BLANK)]
    return [
        {"status": status, "surrounding_unknowns": (), "num_surrounding_flags": flags}
        for status, flags in [*hidden, *product(range(9), repeat=2)]
    ]


class BoardFacts:
    """Asserts one `MineSquare` for each square, `MinefieldVariables` and `Remaining`.

    `Remaining` is handled as one more square. Its id is TOTAL (-1), so it is last in each list.
    """

    def __init__(self, board: Board, memory: WorkingMemory, matcher: Matcher) -> None:
        self._board, self._memory = board, memory
        first, squares = memory.last_index + 1, [*range(len(board.status)), TOTAL]
        self._number_of = list(range(first, first + len(squares)))  # The fact of each square.
        self._square_of = [0] * first + squares  # By fact number. Other facts get a dummy 0.
        self._is_made = [False] * len(squares)
        self._slots: dict[str, object] = {}  # Copying a dictionary is quicker than building one.
        self._to_match: list[int] = []  # The numbers of the lazy facts that a pattern may fit.

        size = {"number_mines": board.mines, "mine_height": board.rows, "mine_width": board.cols}
        memory[first - 1] = variables = empty_fact(MinefieldVariables)
        fill_fact(variables, size, __factid__=first - 1)
        made = [variables]
        self._only_frontier = self._match_remaining = False
        if (
            isinstance(matcher, IndexedMatcher)
            and not board.course
            and matcher.allows_lazy_facts((MineSquare, Remaining))
        ):
            self._only_frontier = not matcher.may_accept(MineSquare, _squares_off_the_frontier)
            self._match_remaining = matcher.is_at_top(Remaining)
            self._to_match = matcher.use_lazy_facts(self._make, self._make_remaining)
            fitting = sorted(board.constraints) if self._only_frontier else squares[:-1]
            fitting += [TOTAL] * self._match_remaining
            self._to_match += [self._number_of[square] for square in fitting]
            memory.become_lazy(self._make, lambda: self._make_all(squares))
        else:
            made += self._make_all(squares)
        memory.replace((), made, first + len(squares))

    def renew(self, squares: list[int]) -> list[int]:
        """Retract the facts of these squares and `Remaining`, and assert them again.

        Return the numbers of the retracted facts, apart from lazy ones that were never made.
        """
        memory, number_of, is_made = self._memory, self._number_of, self._is_made
        status, unknown_bits = self._board.status, self._board.unknown_bits
        number = first = memory.last_index
        square_of = self._square_of
        if first > len(square_of):  # Rules have asserted facts of their own.
            square_of += [0] * (first - len(square_of))
        square_of += squares
        square_of.append(TOTAL)
        to_match = self._to_match if self._only_frontier and memory.is_lazy else []
        retracted = []
        for square in squares:
            if is_made[square]:
                is_made[square] = False
                retracted.append(number_of[square])
            number_of[square] = number
            if unknown_bits[square] and status[square] >= 0:
                to_match.append(number)
            number += 1
        if is_made[TOTAL]:
            is_made[TOTAL] = False
            retracted.append(number_of[TOTAL])
        number_of[TOTAL] = number
        if not memory.is_lazy:
            memory.replace(retracted, self._make_all([*squares, TOTAL]), number + 1)
            return retracted
        memory.replace(retracted, (), number + 1)
        if not self._only_frontier:
            self._to_match += range(first, number)
        if self._match_remaining:
            self._to_match.append(number)
        return retracted

    def _make_remaining(self) -> None:
        if not self._is_made[TOTAL]:
            self._make(self._number_of[TOTAL])

    def _make_all(self, squares: Iterable[int]) -> list[Fact]:
        return [self._make(self._number_of[s]) for s in squares if not self._is_made[s]]

    def _make(self, number: int) -> Fact | None:
        """Make the board's fact with this number, or return None if the board has none now."""
        try:
            square = self._square_of[number]
        except IndexError:
            return None
        if self._number_of[square] != number:
            return None
        board = self._board
        if square == TOTAL:
            mines, fact = board.mines_left, empty_fact(Remaining)
            fill_fact(fact, mines=mines, safe=board.unknowns_left - mines, __factid__=number)
        else:
            if (status := board.status[square]) >= 0:  # This is `board.slots`, without the call.
                unknowns = PICK[board.unknown_bits[square]](board.rings[square])
                flags = board.flags_around[square]
            else:
                _, _, unknowns, flags = board.slots(square)
            slots = self._slots
            slots["id"] = square
            slots["row"] = square // (cols := board.cols)
            slots["col"] = square % cols
            slots["status"] = status
            slots["surrounding_unknowns"] = unknowns
            slots["num_surrounding_flags"] = flags
            slots["__factid__"] = number
            fill_fact(fact := empty_fact(MineSquare), slots)
            fact.unknowns = unknowns
            fact.missing = status - flags
        self._memory[number] = fact
        self._is_made[square] = True
        return fact
