"""A Minesweeper solver that is a forward-chaining rule system. See docs/api.md."""

from agent import _startup  # This must be the first import.

# isort: split
from typing import TYPE_CHECKING

# A worker starts a third sooner without these. It imports them if a rule file asks for one.
if TYPE_CHECKING or not _startup.is_lean:
    from agent.check.result import Check, check  # The function replaces that subpackage.
    from agent.engine.experta.matcher.indexed import IndexedMatcher
    from agent.engine.experta.strategy import OrderedStrategy
    from agent.errors import BadInput, Impossible, MinesweeperError, RuleError
    from agent.formats.reading import load, load_all
    from agent.formats.writing import save
    from agent.game.firing import Firing, Move
    from agent.game.minefield import Minefield
    from agent.game.position import Position
    from agent.notebook import add_displays
    from agent.play.analysis import Analysis, analyse
    from agent.play.generate import new
    from agent.play.session import Session
    from agent.play.solving import Result, solve
    from agent.play.why_not import WhyNot, why_not

    add_displays()
else:
    from importlib import import_module, reload

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'agent' has no attribute {name!r}")
        _startup.is_lean = False
        return vars(reload(import_module(__name__)))[name]


__all__ = [
    "Analysis",
    "BadInput",
    "Check",
    "Firing",
    "Impossible",
    "IndexedMatcher",
    "Minefield",
    "MinesweeperError",
    "Move",
    "OrderedStrategy",
    "Position",
    "Result",
    "RuleError",
    "Session",
    "WhyNot",
    "analyse",
    "check",
    "load",
    "load_all",
    "new",
    "save",
    "solve",
    "why_not",
]
