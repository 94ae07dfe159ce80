"""The debugger: why a rule does not fire, breakpoints, a trace, a profile and warnings."""

from collections import deque

from agent.debug.names import rule_named
from agent.debug.profile import before_firings, profile_of
from agent.debug.why_not import Past, past_of, unknowns_of, why_not
from agent.engine.apart import on_rules
from agent.engine.api import WATCHABLE, RuleSet
from agent.engine.options import Recipe, Setup
from agent.engine.trace import Event
from agent.errors import BadInput
from agent.game.minefield import Minefield
from agent.game.position import square_id
from agent.game.record import Record
from agent.play.session import Session
from agent.web import asked
from agent.web.parts import Json, Part
from agent.web.tab import Tab

_MOST_LINES = 1000


class _Log:
    """The end of a game's trace, each line with the count of turns that it belongs to."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.lines: deque[tuple[int, str]] = deque(maxlen=_MOST_LINES)

    def __call__(self, event: Event) -> None:
        under_way = event.step > self._record.steps
        self.lines.append((len(self._record.turns) + under_way, event.text))

    def drop_undone(self) -> None:
        while self.lines and self.lines[-1][0] > len(self._record.turns):
            self.lines.pop()


def _chosen(tab: Tab, what: str) -> list[str]:
    chosen: list[str] = tab.settings.get(what, [])
    return chosen


def _switch(tab: Tab, what: str, name: str) -> None:
    others = [each for each in _chosen(tab, what) if each != name]
    tab.settings[what] = [*others, name] if asked.flag("on") else others


def _log_of(tab: Tab, session: Session) -> _Log:
    trace = session.trace
    if not isinstance(trace.sink, _Log):
        trace.sink = _Log(session.record)
    trace.kinds = frozenset(_chosen(tab, "watch"))
    trace.sink.drop_undone()
    return trace.sink


def _state(tab: Tab) -> Json:
    if tab.session:
        _log_of(tab, tab.session)  # every board that comes on show passes here before it is played
    rules = tab.setup.rules
    return {
        "warnings": list(map(str, rules.warnings)),
        "rules": list(rules.descriptions),
        "breaks": [rule for rule in _chosen(tab, "breaks") if rule in rules.descriptions],
        "watch": _chosen(tab, "watch"),
    }


def _square(tab: Tab) -> int:
    return square_id((asked.number("row"), asked.number("col")), tab.position.grid)


def _why_not(tab: Tab) -> Json:
    rule, grid = rule_named(asked.text("rule"), tab.setup.rules), tab.position.grid
    past = past_of(tab.session, rule) if tab.session else Past()
    square = _square(tab) if asked.text("row") else None
    verdict = why_not(tab.engine, tab.setup, rule, square, past)
    drawn = [
        {"square": fact.slots.get("id") if is_square else None, "unknowns": unknowns_of(fact)}
        for fact in verdict.facts
        if (is_square := fact.template == "MineSquare") or unknowns_of(fact)
    ]
    return {**verdict.to_json(grid), "drawn": drawn}


def _watch(tab: Tab) -> None:
    if (kind := asked.text("kind")) not in WATCHABLE:
        raise BadInput(f"{kind[:30]!r} cannot be watched")
    _switch(tab, "watch", kind)


def _trace(tab: Tab) -> Json:
    log, trace = _log_of(tab, tab.game), tab.game.trace
    if trace.kinds or tab.setup.rules.asks:
        tab.engine.upcoming()  # a click is traced when the engine is next read
    return {"lines": [text for _, text in log.lines]}


def _break(tab: Tab) -> None:
    _switch(tab, "breaks", rule_named(asked.text("rule"), tab.setup.rules))


def _profile(tab: Tab) -> Json:
    tab.work.report("Profiling")
    profile: Json = on_rules(tab.setup.rules, _profile_beside, tab.recipe, before_firings(tab.game))
    return profile


def _profile_beside(rules: RuleSet, recipe: Recipe, minefield: Minefield) -> Json:
    """In the rules' own process, so that the pipe to it is not timed."""
    return profile_of(Setup(rules, *recipe[1:]), minefield).to_json()


PART = Part(
    "debug",
    script="debug.js",
    actions={"debug-watch": _watch, "debug-break": _break},
    views={"debug-why-not": _why_not, "debug-trace": _trace, "debug-profile": _profile},
    state=_state,
)
