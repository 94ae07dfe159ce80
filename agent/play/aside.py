"""Fires rules in an engine of their own, so that the game's engine is left as it is."""

from collections.abc import Collection
from contextlib import nullcontext

from agent.engine.apart import ApartRules, on_rules
from agent.engine.api import Fired, RuleSet
from agent.engine.foresight import moves
from agent.engine.loader import builtin_rules
from agent.engine.options import Setup, impossible
from agent.game.position import Position
from agent.play.printing import listening
from rules.combinations import Combinations
from rules.kit.survey import Contradiction


def patience(squares: int) -> int:
    """How many firings in a row may make no move."""
    return 20_000 + 20 * squares


def fire_aside(setup: Setup, position: Position, by: Collection[str] | None = None) -> list[Fired]:
    """The firings up to the first move, or the first `by` one of these rules. Empty if none."""
    firings: list[Fired] = []
    with nullcontext() if isinstance(setup.rules, ApartRules) else listening(aloud=False):
        engine = setup.start(position)
        try:
            while len(firings) < patience(len(position.status)) and (fired := engine.fire()):
                firings.append(fired)
                if (by is None or fired.rule in by) and moves(fired, engine.board):
                    return firings
        except Contradiction as error:
            raise impossible(error, position.grid) from None
    return []


def all_combinations(setup: Setup, position: Position) -> Fired | None:
    """The built-in rule, whatever the setup's are. It runs where they do, to stop as they do."""
    try:
        return on_rules(setup.rules, _all_combinations, position, setup.matcher, setup.budget)
    except Contradiction as error:
        raise impossible(error, position.grid) from None


def _all_combinations(_: RuleSet, position: Position, matcher: str, budget: int) -> Fired | None:
    setup = Setup(builtin_rules(), matcher=matcher, budget=budget)
    return setup.only(setup.rules, Combinations.rule_names).start(position).fire()
