"""The requests about the rules: switching and scoring them, and the debugger."""

from collections import Counter, deque

from agent.bundled import testcases
from agent.debug.lint import warnings_of
from agent.debug.trace import Event
from agent.debug.why_not import Past, rule_named, why_not
from agent.engine.api import WATCHABLE, RuleSet
from agent.engine.options import Options
from agent.engine.worker import Interrupted, on_rules
from agent.errors import BadInput, MinesweeperError, RuleError
from agent.formats.reading import load
from agent.game.facts import squares_in
from agent.game.game import Game, Turn
from agent.game.minefield import Minefield, playable
from agent.game.position import square_id
from agent.play.session import Session
from agent.play.solving import play_out, profile_of
from agent.web import params
from agent.web.params import Json
from agent.web.tab import Tab
from rules import TECHNIQUE_OF

_MOST_LINES = 1000


def rules_state(tab: Tab) -> list[Json]:
    fired = Counter(firing.rule for firing in (tab.session.firings if tab.session else ()))
    return [
        {
            "name": rule,
            "about": about,
            "technique": TECHNIQUE_OF.get(rule),
            "on": rule not in tab.options.disabled,
            "fired": fired[rule],
        }
        for rule, about in tab.options.rules.descriptions.items()
    ]


def _switch_rule(tab: Tab) -> None:
    """Switch one rule on or off, or all the rules of a technique."""
    known, technique = tab.options.rules.descriptions, params.text("technique", "?")
    named = {r for r in known if r == params.text("name") or TECHNIQUE_OF.get(r) == technique}
    if not named:
        raise BadInput(f"there is no rule {params.text('name')}")
    disabled = tab.options.disabled - named if params.flag("on") else tab.options.disabled | named
    tab.configure(tab.options.changed(disabled=disabled))


def _score(tab: Tab) -> Json:
    """Play every test case, and list the rules that made moves.

    If some rules are switched off, list only the extra moves that the others made in their place.
    """
    options, paths = tab.options, testcases()
    usual = options.changed(disabled=tab.rulebook.options.disabled)
    order = list(options.rules.descriptions)
    first = min(map(order.index, (options.disabled ^ usual.disabled) & {*order}), default=None)
    cases = []
    for done, path in enumerate(paths):
        tab.work.report(f"Playing {path.name}", done, len(paths))
        field = playable(load(path))
        outcome, why, moves = _play(options, field)
        if first is not None:  # A rule that comes before all the switched ones replaces none.
            moves = Counter({rule: moves[rule] for rule in order[first:]}) - _play(usual, field)[2]
        rules = [(rule, moves[rule]) for rule in order if moves[rule]]
        cases.append({"name": path.name, "outcome": outcome, "why": why, "rules": rules})
    return {"cases": cases, "compared": first is not None}


def _play(options: Options, field: Minefield) -> tuple[str, str, Counter[str]]:
    """Return the outcome, its reason, and the number of moves that each rule made."""
    try:
        result, session = play_out(options, field)
    except MinesweeperError as error:
        if isinstance(error, Interrupted) and error.how == "stopped":
            raise
        return "failed" if isinstance(error, RuleError) else "lost", error.note.text, Counter()
    moves = Counter(firing.rule for firing in result.fired for _ in firing.squares)
    return result.outcome, session.loss.cause if session.loss else "", moves


class _TraceLog:
    """Keeps the last lines of a game's trace, each with the number of the turn it belongs to."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.lines: deque[tuple[int, str]] = deque(maxlen=_MOST_LINES)
        self._undone: list[tuple[Turn, int, str]] = []  # the next line to bring back is last
        self._redone = 0  # The lines up to this turn were brought back, and must not come twice.

    def __call__(self, event: Event) -> None:
        number = len(self._game.turns) + (event.step > self._game.steps)
        if not 0 < number <= self._redone:
            self.lines.append((number, event.text))

    def follow(self) -> None:
        """Set aside the lines of the turns that were undone, and bring back those redone."""
        played = self._game.turns
        turns = [*played, *reversed(self._game.undone)]
        self._redone = min(self._redone, len(played))
        while self.lines and self.lines[-1][0] > len(played):
            number, text = self.lines.pop()
            if number <= len(turns):
                self._undone.append((turns[number - 1], number, text))
        while self._undone and self._undone[-1][1] <= len(played):
            turn, number, text = self._undone.pop()
            if turn is played[number - 1]:
                self.lines.append((number, text))
                self._redone = number


def _chosen(tab: Tab, what: str) -> list[str]:
    chosen: list[str] = tab.settings.get(what, [])
    return chosen


def _switch(tab: Tab, what: str, name: str) -> None:
    others = [each for each in _chosen(tab, what) if each != name]
    tab.settings[what] = [*others, name] if params.flag("on") else others


def _log_of(tab: Tab, session: Session) -> _TraceLog:
    trace = session.trace
    if not isinstance(trace.sink, _TraceLog):
        trace.sink = _TraceLog(session.game)
    trace.kinds = frozenset(_chosen(tab, "watch"))
    trace.sink.follow()
    return trace.sink


def debug_state(tab: Tab) -> Json:
    if tab.session:
        _log_of(tab, tab.session)  # This attaches the log before a new board is played.
    rules = tab.options.rules
    return {
        "warnings": list(map(str, warnings_of(rules))),
        "rules": list(rules.descriptions),
        "breaks": [rule for rule in _chosen(tab, "breaks") if rule in rules.descriptions],
        "watch": _chosen(tab, "watch"),
    }


def _why_not(tab: Tab) -> Json:
    name, grid = params.text("rule"), tab.position.grid
    place = params.square() if params.text("row") else None
    if tab.session:
        verdict = tab.session.why_not(name, place)
    else:
        rule, square = rule_named(name, tab.options.rules), place and square_id(place, grid)
        verdict = why_not(tab.engine, tab.options, rule, square, Past())
    drawn = [
        {
            "square": fact.slots.get("id") if is_square else None,
            "unknowns": squares_in(fact.slots, grid),
        }
        for fact in verdict.facts
        if (is_square := fact.template == "MineSquare") or squares_in(fact.slots, grid)
    ]
    return {**verdict.to_json(grid), "drawn": drawn}


def _watch(tab: Tab) -> None:
    if (kind := params.text("kind")) not in WATCHABLE:
        raise BadInput(f"{kind[:30]!r} cannot be watched")
    _switch(tab, "watch", kind)


def _trace(tab: Tab) -> Json:
    log, trace = _log_of(tab, tab.require_session()), tab.require_session().trace
    if trace.kinds or tab.options.rules.asks:
        tab.engine.upcoming()  # Reading the engine makes it trace a click now.
    return {"lines": [text for _, text in log.lines]}


def _break(tab: Tab) -> None:
    _switch(tab, "breaks", rule_named(params.text("rule"), tab.options.rules))


def _profile(tab: Tab) -> Json:
    tab.work.report("Profiling")
    profile: Json = on_rules(
        tab.options.rules, _profile_in_child, tab.options, tab.require_session().before_firings()
    )
    return profile


def _profile_in_child(rules: RuleSet, options: Options, minefield: Minefield) -> Json:
    """Profile in the rules' own process, so that the pipe to it is not timed."""
    return profile_of(options.changed(source=rules), minefield).to_json()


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
