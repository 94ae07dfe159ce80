"""The debugger: why a rule does not fire, breakpoints, a trace, a profile and warnings."""

from collections import Counter, deque

from agent.bundled import testcases
from agent.debug.names import rule_named
from agent.debug.trace import Event
from agent.debug.why_not import Past, past_of, unknowns_of, why_not
from agent.engine.apart import Interrupted, on_rules
from agent.engine.api import WATCHABLE, RuleSet
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError, RuleError
from agent.formats.reading import load
from agent.game.game import Game
from agent.game.minefield import Minefield, playable
from agent.game.position import square_id
from agent.play.session import Session
from agent.play.solving import before_firings, play_out, profile_of
from agent.web import params
from agent.web.params import Json
from agent.web.tab import Tab
from rules import TECHNIQUE_OF


def rules_state(tab: Tab) -> list[Json]:
    fired = Counter(firing.rule for firing in (tab.session.firings if tab.session else ()))
    return [
        {
            "name": rule,
            "about": about,
            "technique": TECHNIQUE_OF.get(rule),
            "on": rule not in tab.setup.disabled,
            "fired": fired[rule],
        }
        for rule, about in tab.setup.rules.descriptions.items()
    ]


def _switch_rule(tab: Tab) -> None:
    """One rule, or all those of a technique."""
    known, technique = tab.setup.rules.descriptions, params.text("technique", "?")
    named = {r for r in known if r == params.text("name") or TECHNIQUE_OF.get(r) == technique}
    if not named:
        raise BadInput(f"there is no rule {params.text('name')}")
    disabled = tab.setup.disabled - named if params.flag("on") else tab.setup.disabled | named
    tab.configure(tab.setup.changed(disabled=disabled))


def _score(tab: Tab) -> Json:
    """A rule took over if it made more moves than it does with no rule unticked."""
    setup, paths = tab.setup, testcases()
    usual = setup.changed(disabled=tab.rulebook.recipe.disabled)
    order = list(setup.rules.descriptions)
    first = min(map(order.index, (setup.disabled ^ usual.disabled) & {*order}), default=None)
    cases = []
    for done, path in enumerate(paths):
        tab.work.report(f"Playing {path.name}", done, len(paths))
        field = playable(load(path))
        outcome, why, moves = _play(setup, field)
        if first is not None:  # a rule that goes before all those switched is not standing in
            moves = Counter({rule: moves[rule] for rule in order[first:]}) - _play(usual, field)[2]
        rules = [(rule, moves[rule]) for rule in order if moves[rule]]
        cases.append({"name": path.name, "outcome": outcome, "why": why, "rules": rules})
    return {"cases": cases, "compared": first is not None}


def _play(setup: Options, field: Minefield) -> tuple[str, str, Counter[str]]:
    """The outcome, its reason, and the moves that each rule made."""
    try:
        result, session = play_out(setup, field)
    except MinesweeperError as error:
        if isinstance(error, Interrupted) and error.how == "stopped":
            raise
        return "failed" if isinstance(error, RuleError) else "lost", error.note.text, Counter()
    moves = Counter(firing.rule for firing in result.fired for _ in firing.squares)
    return result.outcome, session.loss.cause if session.loss else "", moves


_MOST_LINES = 1000


class _Log:
    """The end of a game's trace, each line with the count of turns that it belongs to."""

    def __init__(self, record: Game) -> None:
        self._game = record
        self.lines: deque[tuple[int, str]] = deque(maxlen=_MOST_LINES)

    def __call__(self, event: Event) -> None:
        under_way = event.step > self._game.steps
        self.lines.append((len(self._game.turns) + under_way, event.text))

    def drop_undone(self) -> None:
        while self.lines and self.lines[-1][0] > len(self._game.turns):
            self.lines.pop()


def _chosen(tab: Tab, what: str) -> list[str]:
    chosen: list[str] = tab.settings.get(what, [])
    return chosen


def _switch(tab: Tab, what: str, name: str) -> None:
    others = [each for each in _chosen(tab, what) if each != name]
    tab.settings[what] = [*others, name] if params.flag("on") else others


def _log_of(tab: Tab, session: Session) -> _Log:
    trace = session.trace
    if not isinstance(trace.sink, _Log):
        trace.sink = _Log(session.game)
    trace.kinds = frozenset(_chosen(tab, "watch"))
    trace.sink.drop_undone()
    return trace.sink


def debug_state(tab: Tab) -> Json:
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
    return square_id((params.number("row"), params.number("col")), tab.position.grid)


def _why_not(tab: Tab) -> Json:
    rule, grid = rule_named(params.text("rule"), tab.setup.rules), tab.position.grid
    past = past_of(tab.session, rule) if tab.session else Past()
    square = _square(tab) if params.text("row") else None
    verdict = why_not(tab.engine, tab.setup, rule, square, past)
    drawn = [
        {"square": fact.slots.get("id") if is_square else None, "unknowns": unknowns_of(fact)}
        for fact in verdict.facts
        if (is_square := fact.template == "MineSquare") or unknowns_of(fact)
    ]
    return {**verdict.to_json(grid), "drawn": drawn}


def _watch(tab: Tab) -> None:
    if (kind := params.text("kind")) not in WATCHABLE:
        raise BadInput(f"{kind[:30]!r} cannot be watched")
    _switch(tab, "watch", kind)


def _trace(tab: Tab) -> Json:
    log, trace = _log_of(tab, tab.game), tab.game.trace
    if trace.kinds or tab.setup.rules.asks:
        tab.engine.upcoming()  # a click is traced when the engine is next read
    return {"lines": [text for _, text in log.lines]}


def _break(tab: Tab) -> None:
    _switch(tab, "breaks", rule_named(params.text("rule"), tab.setup.rules))


def _profile(tab: Tab) -> Json:
    tab.work.report("Profiling")
    profile: Json = on_rules(tab.setup.rules, _profile_beside, tab.setup, before_firings(tab.game))
    return profile


def _profile_beside(rules: RuleSet, recipe: Options, minefield: Minefield) -> Json:
    """In the rules' own process, so that the pipe to it is not timed."""
    return profile_of(recipe.changed(source=rules), minefield).to_json()


ACTIONS = {
    "rule": _switch_rule,
    "reload": Tab.reload_rules,
    "debug-watch": _watch,
    "debug-break": _break,
}
VIEWS = {
    "score": _score,
    "debug-why-not": _why_not,
    "debug-trace": _trace,
    "debug-profile": _profile,
}
