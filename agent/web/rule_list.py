"""The rules of a tab: switching them, reloading their file, and trying them on the test cases."""

from collections import Counter

from agent.bundled import testcases
from agent.engine.apart import Interrupted
from agent.engine.options import Setup
from agent.errors import BadInput, MinesweeperError, RuleError
from agent.formats.reading import load
from agent.game.minefield import Minefield, playable
from agent.play.solving import play_out
from agent.web import asked
from agent.web.parts import Json, Part
from agent.web.tab import Tab
from rules import TECHNIQUE_OF


def _state(tab: Tab) -> list[Json]:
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


def _switch(tab: Tab) -> None:
    """One rule, or all those of a technique."""
    known, technique = tab.setup.rules.descriptions, asked.text("technique", "?")
    named = {r for r in known if r == asked.text("name") or TECHNIQUE_OF.get(r) == technique}
    if not named:
        raise BadInput(f"there is no rule {asked.text('name')}")
    disabled = tab.setup.disabled - named if asked.flag("on") else tab.setup.disabled | named
    tab.configure(tab.setup._replace(disabled=disabled))


def _score(tab: Tab) -> Json:
    """A rule took over if it made more moves than it does with no rule unticked."""
    setup, paths = tab.setup, testcases()
    usual = setup._replace(disabled=tab.rulebook.recipe.disabled)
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


def _play(setup: Setup, field: Minefield) -> tuple[str, str, Counter[str]]:
    """The outcome, its reason, and the moves that each rule made."""
    try:
        result, session = play_out(setup, field)
    except MinesweeperError as error:
        if isinstance(error, Interrupted) and error.how == "stopped":
            raise
        return "failed" if isinstance(error, RuleError) else "lost", error.note.text, Counter()
    moves = Counter(firing.rule for firing in result.fired for _ in firing.squares)
    return result.outcome, session.loss.cause if session.loss else "", moves


PART = Part(
    "rules",
    actions={"rule": _switch, "reload": Tab.reload_rules},
    views={"score": _score},
    state=_state,
)
