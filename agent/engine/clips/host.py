"""Python's side of a game in CLIPS: it keeps the board's facts, and answers calls from rules."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Any

from agent.engine.api import WATCHABLE, Asked, FactChange, FactRecord, did_you_mean
from agent.engine.clips.machine import Address, Machine, Symbol
from agent.engine.clips.program import BOARD_IS_READ_ONLY, COURSE_SLOT
from agent.engine.clips.translate import Translation, function_name
from agent.engine.dump import JESS_SLOTS
from agent.errors import RuleError
from agent.game.firing import Firing
from rules.combinations import try_all_combinations
from rules.guess import best_guess
from rules.kit.board import TOTAL, Board
from rules.kit.facts import FLAGGED_MINE
from rules.kit.hooks import Derived, Hooks, square_ids

_SIZE = -2  # the key of MinefieldVariables; the other keys are square ids, and TOTAL for Remaining
_SLOTS = {name.encode(): [s.encode() for s in slots.values()] for name, slots in JESS_SLOTS.items()}


class WorkingMemory:
    """Keeps the board's facts up to date, and notices the facts that rules assert."""

    def __init__(self, machine: Machine, board: Board) -> None:
        self.board = board
        self.square_of: dict[int, int] = {}  # the key of each of the board's facts, by its number
        self._machine = machine
        self._fact_of: dict[int, int] = {}
        self._premises: dict[int, tuple[int, ...]] = {}  # of each fact that a rule asserted
        # The newest Remaining, and the facts asserted since. CLIPS lists facts only forwards, so
        # the search for new facts starts at the last of these that has not been retracted.
        self._recent: list[int] = []
        self._newest = self._tidy_at = 0
        self._touched: set[int] = set()  # asserted or modified in this firing
        self._changes: list[FactChange] | None = None  # None until a trace asks for them
        self._own: dict[int, FactRecord] = {}  # the rules' own facts, as last reported

    def fill(self) -> None:
        board = self.board
        self._add(_SIZE, b"MinefieldVariables", (board.mines, board.rows, board.cols))
        self.renew(range(len(board.status)))

    def renew(self, outdated: Sequence[int]) -> None:
        """Replace the facts of these squares. Stop if a pattern raises an error in CLIPS."""
        machine, board, cols = self._machine, self.board, self.board.cols
        callbacks = machine.callbacks
        machine.release(*self._recent[1:])
        self._recent = []
        for key in [*outdated, TOTAL]:
            if number := self._fact_of.pop(key, 0):
                if self._changes is not None:
                    self._log(False, number)
                del self.square_of[number]
                machine.retract(number)
        for square, status, unknowns, flags in map(board.slots, outdated):
            if callbacks.errors or callbacks.raised:
                return
            values = square, square // cols, square % cols, status, unknowns, flags
            self._add(square, b"MineSquare", values)
        safe = board.unknowns_left - board.mines_left
        if number := self._add(TOTAL, b"Remaining", (board.mines_left, safe)):
            self._recent, self._newest, self._tidy_at = [number], number, 100

    def _add(self, key: int, template: bytes, values: Iterable[int | tuple[int, ...]]) -> int:
        if number := self._machine.add(template, zip(_SLOTS[template], values)):
            self._fact_of[key], self.square_of[number] = number, key
            if self._changes is not None:
                self._log(True, number)
        return number

    def _log(self, asserted: bool, number: int) -> None:
        if self._changes is not None and (fact := self._machine.held(number)):
            self._changes.append(FactChange(asserted, self._record(fact)))

    def premises_of(self, facts: Iterable[int]) -> tuple[int, ...]:
        """Return the numbered squares that these facts are or rest on, and TOTAL for Remaining."""
        premises, status = set[int](), self.board.status
        for fact in facts:
            key = self.square_of.get(fact)
            if key is None:
                premises.update(self._premises.get(fact, ()))
            elif key == TOTAL or (key >= 0 and status[key] >= 0):
                premises.add(key)
        return tuple(sorted(premises))

    def newest(self) -> int:
        """Take note of any new facts, and return the highest fact number so far."""
        machine, recent = self._machine, self._recent
        while recent and not (last := machine.held(recent[-1])):
            self._touched.discard(recent[-1])
            machine.release(recent.pop())
        for fact in machine.facts(after=last) if recent else ():
            if fact > self._newest:
                recent.append(number := int(fact))
                self._newest = number
                self.touch(fact)
        return self._newest

    def touch(self, fact: Address) -> None:
        self._machine.hold(fact)
        self._touched.add(int(fact))

    def derived(self, premises: tuple[int, ...]) -> tuple[Derived, ...]:
        """Return the facts asserted or modified since the last call, and record their premises."""
        self.newest()
        if not self._touched:
            return ()
        machine, recent = self._machine, self._recent
        records = [self._record(f) for f in map(machine.held, sorted(self._touched)) if f]
        machine.release(*(number for number in self._touched if number < recent[0]))
        self._touched.clear()
        if len(recent) > self._tidy_at:
            gone = {number for number in recent if not machine.held(number)}
            machine.release(*gone)
            recent[:] = [number for number in recent if number not in gone]
            self._tidy_at = 100 + len(recent) * 5 // 4
        for record in records:
            if record.template in JESS_SLOTS:
                raise ValueError(BOARD_IS_READ_ONLY)
            before = self._premises.get(record.fact)  # it keeps its number when it is modified
            self._premises[record.fact] = (
                tuple(sorted({*before, *premises})) if before else premises
            )
        clues = self.board.clues([square for square in premises if square != TOTAL])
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
        """Return a fact as plain data, which can be sent to another process."""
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


_Values = tuple[Any, ...]


class Host:
    """The functions that need no game. CLIPS calls the method `host_seed` as `(host-seed ...)`."""

    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self.rows: list[_Values] = []
        self.chosen: set[_Values] = set()

    @cached_property
    def _random(self) -> Random:
        return Random(0)  # so that a game can be played again

    def __call__(self, name: str, arguments: list[Any]) -> object:
        if not (method := getattr(self, name.replace("-", "_"), None)):
            raise ValueError("this call works only during a game; move it into a rule's actions")
        return method(*arguments)

    def host_poll(self) -> None:
        """Do nothing. The call itself lets Python handle Ctrl-C and measure the stack."""

    def host_refuse(self, cause: str) -> None:
        raise ValueError(cause)

    def host_select(self, shared: str, first: _Values, second: _Values) -> list[Any]:
        members = {(type(item), item) for item in first}
        return [item for item in second if ((type(item), item) in members) == (shared == "TRUE")]

    def host_compare(self, first: str, second: str, most: _Values) -> int:
        if most:
            first, second = first[: int(most[0])], second[: int(most[0])]
        gaps = (ord(a) - ord(b) for a, b in zip(first, second) if a != b)
        return next(gaps, len(first) - len(second))

    def host_random(self, bounds: _Values) -> int:
        if len(bounds) not in (0, 2) or any(type(bound) is not int for bound in bounds):
            raise ValueError("random takes no arguments, or two whole numbers as in (random 1 6)")
        return self._random.randint(*sorted(bounds or (0, 65_535)))

    def host_seed(self, seed: object) -> None:
        self._random.seed(str(seed))

    def host_function(self, name: object) -> Symbol:
        return Symbol(function_name(self._translation.program, str(name)))

    def host_translate(self, text: object) -> str:
        try:
            return self._translation.of_text(str(text))
        except RuleError as error:
            raise ValueError(error.note.cause) from None

    def host_row(self, *values: object) -> None:
        """Collect one row of a trial rule. Only why-not uses this and `host_chosen`."""
        self.rows.append(values)

    def host_chosen(self, *facts: int) -> Symbol:
        return Symbol("TRUE" if facts in self.chosen else "FALSE")


class GameHost(Host, Hooks):
    """The functions of `Host`, and those that act on one game."""

    def __init__(self, translation: Translation, memory: WorkingMemory) -> None:
        super().__init__(translation)
        self.board = memory.board
        self.halted = False
        self.asked = Asked()
        self._memory = memory
        self._firing = Firing("", (), (), self.board.grid)
        self._acting = False
        self._odds: dict[int, float] | None = None

    def begin(self, firing: Firing) -> None:
        self._firing, self._acting, self._odds = firing, True, None

    def end(self) -> None:
        self._acting = False

    def host_newest(self) -> int:
        return self._memory.newest()

    def host_own(self, fact: object) -> object:
        if fact in self._memory.square_of or fact == "*":
            raise ValueError(BOARD_IS_READ_ONLY)
        return fact

    def host_modifying(self, fact: object) -> object:
        self.host_own(fact)
        if isinstance(fact, Address) and fact > 0:
            self._memory.touch(fact)
        return fact

    def _hooks(self) -> Hooks:
        if not self._acting:
            raise ValueError("only a rule's actions can make this call; move it after a rule's =>")
        return self

    def host_move(self, mine: str, why: str, ids: object) -> None:
        if mine == "TRUE":
            self._hooks().flag_all_surrounding_unknowns(_ids(ids), why)
        else:
            self._hooks().reveal_all_surrounding_unknowns(_ids(ids), why)

    def host_conclude(self, safe: object, mines: object, why: str, guess: str) -> None:
        certain = False if guess == "TRUE" else None
        self._hooks().conclude_that(safe=_ids(safe), mines=_ids(mines), why=why, certain=certain)

    def host_note(self, text: str) -> None:
        self._hooks().add_note(text)

    def host_odds(self, id: object) -> float:
        hooks, (square,) = self._hooks(), square_ids(_ids((id,)), self.board)
        if self._odds is None:
            self._odds = hooks.mine_odds()
        return float(self._odds.get(square, self.board.status[square] == FLAGGED_MINE))

    def host_unknowns(self) -> list[int]:
        return self.board.unknowns()

    def host_combinations(self) -> None:
        try_all_combinations(self._hooks())

    def host_guess(self) -> None:
        best_guess(self._hooks())

    def host_halt(self) -> None:
        self.halted = True

    def host_reset(self) -> None:
        if self._acting:
            raise ValueError("a rule cannot reset the engine; remove (reset) or (clear)")

    def host_watch(self, on: str, kinds: _Values) -> None:
        if not kinds or kinds[0] not in ("all", *WATCHABLE):
            raise ValueError(f"watch and unwatch need one of {', '.join(WATCHABLE)} or all")
        named = {*WATCHABLE} if "all" in kinds else {*WATCHABLE}.intersection(kinds)
        watch = self.asked.watch
        self.asked = self.asked._replace(watch=watch | named if on == "TRUE" else watch - named)

    def host_break(self, on: str, rules: _Values) -> None:
        named, breaks = frozenset(map(str, rules)), self.asked.breaks
        for name in named - self._translation.rules.keys():
            hint = did_you_mean(name, self._translation.rules)
            raise ValueError(f"there is no rule named {name}" + f"; {hint}" * bool(hint))
        breaks = breaks | named if on == "TRUE" else breaks - (named or breaks)
        self.asked = self.asked._replace(breaks=breaks)


FUNCTIONS = [name.replace("_", "-") for name in dir(GameHost) if name.startswith("host_")]


def _ids(value: object) -> _Values:
    """Return a value as a tuple of square ids. Division in Jess gives 2.0, so that counts as 2."""
    values = value if isinstance(value, tuple) else (value,)
    for item in values:
        if type(item) is not int:
            return tuple(map(_id, values))
    return values


def _id(value: object) -> object:
    if isinstance(value, Address):
        raise ValueError(f"{value} is a fact, not a square id; use its id slot")
    return int(value) if isinstance(value, float) and value.is_integer() else value
