"""Which rules play, and how."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from experta import KnowledgeEngine

from agent.engine.api import Engine, Listener, RuleSet
from agent.engine.experta.matcher import MATCHERS
from agent.engine.loader import builtin_rules, compile_rules, load_rules
from agent.errors import BadInput, Impossible
from agent.game.position import Position
from rules.combinations import Combinations
from rules.guess import Guess
from rules.kit.board import Board
from rules.kit.geometry import Grid
from rules.kit.layouts import Contradiction
from rules.odds.counting import DEFAULT_BUDGET

RuleFile = tuple[str, str]  # the name and the text

_compiled = lru_cache(maxsize=4)(compile_rules)


@dataclass(frozen=True)
class Options:
    """Everything that is needed to start an engine on a position.

    `source` is a loaded rule set, a rule file, or None for the built-in rules. Options can be
    pickled: the other process then loads the rule file again from its text.
    """

    source: RuleSet | RuleFile | None = None
    disabled: frozenset[str] = frozenset(Guess.rule_names)
    matcher: str = "indexed"
    budget: int = DEFAULT_BUDGET
    course: bool = False  # True to behave as the course's own program does
    watch: frozenset[str] = frozenset()
    listeners: tuple[Listener, ...] = ()

    @classmethod
    def of(
        cls,
        rules: str | os.PathLike[str] | type[KnowledgeEngine] | None = None,
        guess: bool = False,
        combinations: bool = True,
        matcher: str = "indexed",
        budget: int = DEFAULT_BUDGET,
        course: bool = False,
    ) -> "Options":
        """Make options from the keywords of `solve` and `Session`. A rule file is read afresh."""
        if matcher not in MATCHERS:
            raise BadInput(f"the matcher must be {' or '.join(MATCHERS)}, not {matcher!r}")
        source = None if rules is None else load_rules(rules)
        return cls(source, switched_off(guess, combinations), matcher, budget, course)

    @property
    def rules(self) -> RuleSet:
        if self.source is None:
            return builtin_rules()
        return _compiled(*self.source) if isinstance(self.source, tuple) else self.source

    @property
    def rule_file(self) -> RuleFile | None:
        """The name and text of the rule file, if they were kept."""
        if isinstance(self.source, tuple):
            return self.source
        return getattr(self.source, "rule_file", None)

    @property
    def built_in(self) -> bool:
        return self.source is None or getattr(self.source, "rule_file", True) is None

    @property
    def enabled(self) -> list[str]:
        return [name for name in self.rules.descriptions if name not in self.disabled]

    def changed(self, **fields: Any) -> "Options":
        return replace(self, **fields)

    def only(self, enabled: Collection[str]) -> "Options":
        """Return these options with every other rule switched off."""
        return replace(self, disabled=frozenset(self.rules.descriptions) - set(enabled))

    def start(self, position: Position) -> Engine:
        board = Board.of(position, self.budget, self.course)
        return Engine.started(self.rules, board, self.disabled, self.matcher, self.listeners)

    def __getstate__(self) -> dict[str, Any]:
        # Rules that run in a child process go as their file.
        return {**vars(self), "source": getattr(self.source, "rule_file", self.source)}


def switched_off(guess: bool, combinations: bool = True) -> frozenset[str]:
    wanted = {Guess: guess, Combinations: combinations}
    return frozenset(rule for each, on in wanted.items() if not on for rule in each.rule_names)


def impossible(error: Contradiction, grid: Grid) -> Impossible:
    return Impossible(str(error), list(map(grid.pair, error.squares)))
