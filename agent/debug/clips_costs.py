"""What CLIPS can tell about the cost of matching each rule: a count of comparisons, but no time."""

from collections.abc import Iterator
from itertools import pairwise

from agent.engine.api import MatchingCost
from agent.engine.clips.engine import ClipsEngine
from agent.engine.clips.program import patterns, sides
from agent.engine.clips.syntax import Form, variable

_SINGLE = ("initial-fact", "MinefieldVariables", "Remaining")  # There is only one fact of each.


def matching_costs(engine: ClipsEngine) -> list[MatchingCost]:
    """Return the costs since the last call."""
    costs = []
    present = engine.machine.eval("(get-defrule-list)")  # A rule that is off is not there.
    for name, rule in engine.rule_set.translation.rules.items():
        if name in present:
            compares, *_ = engine.machine.eval(f"(join-activity {name} terse)")
            costs.append(MatchingCost(name, None, compares, _unlinked(rule)))
    engine.machine.eval("(join-activity-reset)")
    return costs


def _unlinked(rule: Form) -> int:
    """Count the sets of patterns that share no variable. CLIPS looks a shared one up by hash."""
    sets: list[set[str]] = []
    for pattern in patterns(sides(rule)[0], ("and", "logical")):
        names = set(_variables(pattern.form))
        if pattern.form.head not in _SINGLE and (names or pattern.address):
            linked = [each for each in sets if each & names]
            sets = [*(each for each in sets if not each & names), names.union(*linked)]
    return len(sets)


def _variables(form: Form) -> Iterator[str]:
    """Yield the variables that a pattern binds or repeats, but not those in a call or after ~."""
    for before, item in pairwise(form):
        if before in (":", "=", "~"):
            continue
        if isinstance(item, Form):
            yield from _variables(item)
        elif variable(item):
            yield variable(item)
