"""The rules and squares before which a running engine stops."""

from dataclasses import dataclass, field

from agent.engine.api import Engine
from agent.engine.dump import fact_names
from agent.game.firing import Firing


@dataclass
class Breakpoints:
    """The names of rules and the ids of squares that the user has set a breakpoint on."""

    rules: set[str] = field(default_factory=set)
    squares: set[int] = field(default_factory=set)


def break_at_rule(engine: Engine, rules: set[str], file_sets_breaks: bool) -> str | None:
    """Return a message if the next rule is in `rules`, or its file set a breakpoint on it."""
    if not (upcoming := engine.upcoming()):
        return None
    if upcoming.rule in rules or (file_sets_breaks and upcoming.rule in engine.asked().breaks):
        facts = f", on {fact_names(upcoming.facts)}" if upcoming.facts else ""
        return f"Stopped at a breakpoint: {upcoming.rule} is next{facts}."
    return None


def break_at_square(firing: Firing, square: int) -> str:
    """Return the message for a stop before a firing that changes this square."""
    return f"Stopped at a breakpoint: {firing.rule} is about to change {firing.grid.pair(square)}."
