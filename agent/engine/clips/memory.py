"""Working memory in CLIPS: keeps the board's facts in step, and notices those of the rules."""

from collections.abc import Iterable, Sequence

from agent.engine.api import FactChange, FactRecord
from agent.engine.clips.machine import Machine
from agent.engine.clips.program import COURSE_SLOT
from agent.engine.clips.refusals import FOLLOW_THE_BOARD
from agent.engine.clips.values import Address
from agent.engine.slots import JESS_SLOTS
from rules.kit.board import Board
from rules.kit.conclusion import TOTAL, Derived

_SIZE = -2  # beside the square ids and TOTAL: the key of MinefieldVariables
_SLOTS = {name.encode(): [s.encode() for s in slots.values()] for name, slots in JESS_SLOTS.items()}


class Memory:
    def __init__(self, machine: Machine, board: Board) -> None:
        self.board = board
        self.square_of: dict[int, int] = {}  # by number, for each of the board's facts
        self._machine = machine
        self._fact_of: dict[int, int] = {}
        self._grounds: dict[int, tuple[int, ...]] = {}  # of each fact that a rule asserted
        # CLIPS lists facts only forwards, so new ones are sought from the last of these that
        # stands: the newest Remaining, and then the facts asserted since.
        self._trail: list[int] = []
        self._newest = self._tidy_at = 0
        self._touched: set[int] = set()  # asserted or modified in this firing
        self._changes: list[FactChange] | None = None  # of the board's facts, once asked for
        self._own: dict[int, FactRecord] = {}  # as they were last reported

    def fill(self) -> None:
        board = self.board
        self._add(_SIZE, b"MinefieldVariables", (board.mines, board.rows, board.cols))
        self.renew(range(len(board.status)))

    def renew(self, outdated: Sequence[int]) -> None:
        """Stops at an error in a pattern, which the machine then holds."""
        machine, board, cols = self._machine, self.board, self.board.cols
        line = machine.line
        machine.release(*self._trail[1:])
        self._trail = []
        for key in [*outdated, TOTAL]:
            if number := self._fact_of.pop(key, 0):
                if self._changes is not None:
                    self._log(False, number)
                del self.square_of[number]
                machine.retract(number)
        for square, status, unknowns, flags in map(board.slots, outdated):
            if line.said or line.raised:
                return
            values = square, square // cols, square % cols, status, unknowns, flags
            self._add(square, b"MineSquare", values)
        safe = board.unknowns_left - board.mines_left
        if number := self._add(TOTAL, b"Remaining", (board.mines_left, safe)):
            self._trail, self._newest, self._tidy_at = [number], number, 100

    def _add(self, key: int, template: bytes, values: Iterable[int | tuple[int, ...]]) -> int:
        if number := self._machine.add(template, zip(_SLOTS[template], values)):
            self._fact_of[key], self.square_of[number] = number, key
            if self._changes is not None:
                self._log(True, number)
        return number

    def _log(self, asserted: bool, number: int) -> None:
        if self._changes is not None and (fact := self._machine.held(number)):
            self._changes.append(FactChange(asserted, self._record(fact)))

    def grounds_of(self, facts: Iterable[int]) -> tuple[int, ...]:
        """The numbers among them or behind them, and TOTAL for `Remaining`."""
        grounds, status = set[int](), self.board.status
        for fact in facts:
            key = self.square_of.get(fact)
            if key is None:
                grounds.update(self._grounds.get(fact, ()))
            elif key == TOTAL or (key >= 0 and status[key] >= 0):
                grounds.add(key)
        return tuple(sorted(grounds))

    def newest(self) -> int:
        """The highest number that a fact has been seen to have."""
        machine, trail = self._machine, self._trail
        while trail and not (last := machine.held(trail[-1])):
            self._touched.discard(trail[-1])
            machine.release(trail.pop())
        for fact in machine.facts(after=last) if trail else ():
            if fact > self._newest:
                trail.append(number := int(fact))
                self._newest = number
                self.touch(fact)
        return self._newest

    def touch(self, fact: Address) -> None:
        self._machine.hold(fact)
        self._touched.add(int(fact))

    def derived(self, grounds: tuple[int, ...]) -> tuple[Derived, ...]:
        """The facts asserted or modified since the last call, which rest on these grounds."""
        self.newest()
        if not self._touched:
            return ()
        machine, trail = self._machine, self._trail
        records = [self._record(f) for f in map(machine.held, sorted(self._touched)) if f]
        machine.release(*(number for number in self._touched if number < trail[0]))
        self._touched.clear()
        if len(trail) > self._tidy_at:
            gone = {number for number in trail if not machine.held(number)}
            machine.release(*gone)
            trail[:] = [number for number in trail if number not in gone]
            self._tidy_at = 100 + len(trail) * 5 // 4
        for record in records:
            if record.template in JESS_SLOTS:
                raise ValueError(FOLLOW_THE_BOARD)
            before = self._grounds.get(record.fact)  # it keeps its number when it is modified
            self._grounds[record.fact] = tuple(sorted({*before, *grounds})) if before else grounds
        clues = self.board.clues([square for square in grounds if square != TOTAL])
        return tuple([Derived(*record, clues) for record in records])

    def facts(self) -> list[FactRecord]:
        return list(map(self._record, self._machine.facts()))

    def changes(self) -> list[FactChange]:
        changes, self._changes = self._changes, []
        own = sorted(self._machine.facts_but(JESS_SLOTS))
        before, self._own = self._own, {int(fact): self._record(fact) for fact in own}
        if changes is None:
            return [FactChange(True, record) for record in self.facts()]
        gone = [FactChange(False, old) for n, old in before.items() if self._own.get(n) != old]
        new = [FactChange(True, now) for n, now in self._own.items() if before.get(n) != now]
        at = next((at for at, change in enumerate(changes) if change.asserted), len(changes))
        return [*changes[:at], *gone, *changes[at:], *new]

    def _record(self, fact: Address) -> FactRecord:
        """As plain data."""
        record = self._machine.record(fact)
        if record.template in JESS_SLOTS:
            record.slots.pop(COURSE_SLOT, None)
        else:
            record.slots.update({name: _plain(value) for name, value in record.slots.items()})
        return record


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return str(value) if isinstance(value, (str, Address)) else value
