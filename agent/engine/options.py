"""Which rules run, and how."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from agent.engine.api import Engine, RuleSet
from agent.engine.experta.matcher import MATCHERS
from agent.engine.loader import Rules, builtin_rules, compile_rules, load_rules
from agent.errors import BadInput, Impossible
from agent.game.position import Position
from rules.combinations import Combinations
from rules.guess import Guess
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.survey import Contradiction
from rules.odds.counting import DEFAULT_BUDGET, Counter


class Setup(NamedTuple):
    rules: RuleSet
    disabled: frozenset[str] = frozenset(Guess.rule_names)
    matcher: str = "indexed"
    budget: int = DEFAULT_BUDGET
    course: bool = False  # whether to behave as the course's own program does
    watch: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls,
        rules: Rules = None,
        guess: bool = False,
        combinations: bool = True,
        matcher: str = "indexed",
        budget: int = DEFAULT_BUDGET,
        course: bool = False,
    ) -> "Setup":
        if matcher not in MATCHERS:
            raise BadInput(f"the matcher is {' or '.join(MATCHERS)}, not {matcher!r}")
        return cls(load_rules(rules), switched_off(guess, combinations), matcher, budget, course)

    @property
    def enabled(self) -> list[str]:
        return [name for name in self.rules.descriptions if name not in self.disabled]

    def only(self, rules: RuleSet, enabled: Collection[str]) -> "Setup":
        return self._replace(rules=rules, disabled=frozenset(rules.descriptions) - set(enabled))

    def start(self, position: Position) -> Engine:
        board = board_of(position, self.budget, self.course)
        return self.rules.start(board, self.disabled, self.matcher)


class Recipe(NamedTuple):
    """A setup that can be sent to another process: a rule file goes as its name and text."""

    rule_file: tuple[str, str] | None = None
    disabled: frozenset[str] = frozenset(Guess.rule_names)
    matcher: str = "indexed"
    budget: int = DEFAULT_BUDGET
    course: bool = False
    watch: frozenset[str] = frozenset()


@lru_cache(maxsize=4)
def prepare(recipe: Recipe) -> Setup:
    rules = compile_rules(*recipe.rule_file) if recipe.rule_file else builtin_rules()
    return Setup(rules, *recipe[1:])


def switched_off(guess: bool, combinations: bool = True) -> frozenset[str]:
    wanted = {Guess: guess, Combinations: combinations}
    return frozenset(rule for each, on in wanted.items() if not on for rule in each.rule_names)


def board_of(position: Position, budget: int = DEFAULT_BUDGET, course: bool = False) -> Board:
    board = Board(position.rows, position.cols, position.mines, Counter(budget), course=course)
    board.update({s: shown for s, shown in enumerate(position.status) if shown != UNKNOWN})
    return board


def impossible(error: Contradiction, grid: Grid) -> Impossible:
    return Impossible(str(error), list(map(grid.pair, error.squares)))
