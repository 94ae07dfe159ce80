"""What to advise a player: the engine's next move, unless it leans on a flag in doubt."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from agent.engine.api import Fired
from agent.engine.options import Setup
from agent.errors import Impossible
from agent.game.chains import chains
from agent.game.firing import Firing
from agent.game.position import Position
from agent.game.record import Record
from agent.play.analysis import advise
from agent.play.analysis.flags import lifted
from agent.play.aside import fire_aside
from agent.play.sync import EngineSync
from agent.play.trust import Doubt, Trust, are_wrong, flags_at
from rules.combinations import Combinations
from rules.guess import Guess
from rules.kit.conclusion import Conclusion
from rules.kit.facts import UNKNOWN
from rules.kit.hooks import Draft


class Advice(NamedTuple):
    """`firing` is not played. `chain` holds the firings still to come that it builds on.

    With a `doubt`, it was found with those flags lifted, and if one is wrong it reveals that.
    """

    firing: Firing
    chain: tuple[Firing, ...] = ()
    doubt: Doubt | None = None


def advice(record: Record, setup: Setup, follower: EngineSync, trust: Trust) -> Advice | None:
    flags, wrong = trust.doubted()
    grid = record.referee.grid
    if wrong:
        doubt = Doubt(flags, wrong, are_wrong(wrong, grid))
        return Advice(_refutation(record, doubt, setup.budget), (), doubt)
    with suppress(*[Impossible] * bool(flags)):  # each may be right, and yet not all
        coming = unplayed(record, follower.look_ahead(), record.referee.status)
        if coming and coming[-1].squares:
            if not trust.doubt(coming[-1]):
                trust.learn(coming[-1])
                return _of_last(coming)
        elif not flags and (guess := follower.guess()):
            return _of_last(coming + unplayed(record, [guess], record.referee.status, len(coming)))
        elif not flags:
            position = record.referee.position()
            return _afresh(record, setup, position, Guess.rule_names, len(coming))
    found = _afresh(record, setup, lifted(record.referee.position(), flags), None)
    text = f"The numbers do not prove the {flags_at(flags, grid)}, so this hint does without "
    return found and found._replace(
        doubt=Doubt(flags, (), text + ("them." if len(flags) > 1 else "it."))
    )


def unplayed(
    record: Record, firings: Sequence[Fired], status: Sequence[int], later: int = 0
) -> list[Firing]:
    """As they would be played `later` firings from now, with no look at the mines."""
    grid, made = record.referee.grid, []
    for step, fired in enumerate(firings, record.steps + later + 1):
        named = dict.fromkeys(fired.draft.squares())
        played = [square for square in named if status[square] == UNKNOWN]
        made.append(
            Firing(step, fired.rule, grid, fired.draft, fired.facts, fired.derived, played, None)
        )
    return made


def _of_last(firings: list[Firing]) -> Advice | None:
    if not firings or not firings[-1].squares:
        return None
    links = chains(firings)[len(firings) - 1]
    return Advice(firings[-1], tuple([firings[link] for link in links]))


def _afresh(
    record: Record, setup: Setup, position: Position, by: Sequence[str] | None, later: int = 0
) -> Advice | None:
    """The first move in a fresh engine that may guess; or the first `by` one of these rules."""
    guessing = setup._replace(disabled=setup.disabled - set(Guess.rule_names))
    firings = fire_aside(guessing, position, by)
    return _of_last(unplayed(record, firings[-1:] if by else firings, position.status, later))


def _refutation(record: Record, doubt: Doubt, budget: int) -> Firing:
    """Reveals the wrong flag that is easiest to see."""
    grid, analysis = (
        record.referee.grid,
        advise(record.referee.position(), budget=budget, quick=True),
    )
    reasons = {flag: why for flag in doubt.wrong if (why := analysis.reasons.get(grid.pair(flag)))}
    flag = min(reasons, key=lambda flag: reasons[flag].effort, default=doubt.wrong[0])
    steps = list(analysis.explain(*grid.pair(flag)).values())
    words = [doubt.text, *dict.fromkeys(step.why for step in steps)]
    clues = tuple({clue.square: clue for step in steps for clue in step.proof.clues}.values())
    draft = Draft()
    draft.conclusions.append(Conclusion((), (flag,), clues, " ".join(words)))
    rule = steps[-1].rule if steps else Combinations.technique
    return Firing(record.steps + 1, rule, grid, draft, (), (), [flag], None)
