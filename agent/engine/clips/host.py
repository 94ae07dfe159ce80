"""What the host does when CLIPS calls it. The method `host_move` is `(host-move ...)` there."""

from random import Random
from typing import Any

from agent.engine.api import WATCHABLE, Asked, did_you_mean
from agent.engine.clips.calls import function_name
from agent.engine.clips.memory import Memory
from agent.engine.clips.refusals import FOLLOW_THE_BOARD
from agent.engine.clips.translate import Translation
from agent.engine.clips.values import Address, Symbol
from agent.errors import RuleError
from rules.combinations import try_all_combinations
from rules.guess import best_guess
from rules.kit.facts import FLAGGED_MINE
from rules.kit.hooks import Draft, Hooks, square_ids

_Values = tuple[Any, ...]


class Host:
    """The functions that need no game."""

    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self._random = Random(0)  # so that a game can be played again
        self.rows: list[_Values] = []
        self.chosen: set[_Values] = set()

    def __call__(self, name: str, arguments: list[Any]) -> object:
        if not (method := getattr(self, name.replace("-", "_"), None)):
            raise ValueError("this can be done only during a game")
        return method(*arguments)

    def host_poll(self) -> None:
        """Coming into Python is enough: it handles Ctrl-C, and the stack is measured."""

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
            raise ValueError("random takes no arguments, or the least and the most")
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
        """This and the next are for `matching`."""
        self.rows.append(values)

    def host_chosen(self, *facts: int) -> Symbol:
        return Symbol("TRUE" if facts in self.chosen else "FALSE")


class GameHost(Host, Hooks):
    """Those of one game too."""

    def __init__(self, translation: Translation, memory: Memory) -> None:
        super().__init__(translation)
        self.board = memory.board
        self.halted = False
        self.asked = Asked()
        self._memory = memory
        self._draft = Draft()
        self._acting = False
        self._odds: dict[int, float] | None = None

    def begin(self, draft: Draft) -> None:
        self._draft, self._acting, self._odds = draft, True, None

    def end(self) -> None:
        self._acting = False

    def host_newest(self) -> int:
        return self._memory.newest()

    def host_own(self, fact: object) -> object:
        if fact in self._memory.square_of or fact == "*":
            raise ValueError(FOLLOW_THE_BOARD)
        return fact

    def host_modifying(self, fact: object) -> object:
        self.host_own(fact)
        if isinstance(fact, Address) and fact > 0:
            self._memory.touch(fact)
        return fact

    def _hooks(self) -> Hooks:
        if not self._acting:
            raise ValueError("only a rule's actions, after its =>, can make a move or ask for one")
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
            raise ValueError("a rule cannot reset the engine: that would drop the board's facts")

    def host_watch(self, on: str, kinds: _Values) -> None:
        if not kinds or kinds[0] not in ("all", *WATCHABLE):
            raise ValueError(f"watch and unwatch take all, {', '.join(WATCHABLE)}")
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
    """Jess takes 2.0, which is what its division gives, for 2."""
    values = value if isinstance(value, tuple) else (value,)
    for item in values:
        if type(item) is not int:
            return tuple(map(_id, values))
    return values


def _id(value: object) -> object:
    if isinstance(value, Address):
        raise ValueError(f"{value} is a fact, not a square id; use its id slot")
    return int(value) if isinstance(value, float) and value.is_integer() else value
