"""A Minesweeper solver that is a forward-chaining rule system. See docs/api.md."""

from agent import _startup  # noqa: F401  (this must be the first import)
from agent.check.result import Check, check  # The function replaces the subpackage of that name.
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
