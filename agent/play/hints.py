"""Finds the hint for a player: the engine's next move, unless that relies on a doubtful flag."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from agent.engine.options import Options
from agent.errors import Impossible
from agent.game.firing import Firing, chains
from agent.game.game import Game
from agent.game.position import Position
from agent.play.analysis import advise
from agent.play.analysis.reasons import distinct
from agent.play.sync import EngineSync, fire_aside
from agent.play.trust import Doubt, Trust, are_wrong, flags_at
from rules.guess import Guess
from rules.kit.hooks import Conclusion


class Advice(NamedTuple):
    """A real firing that has not been played, and the `chain` of firings that it builds on.

    With a `doubt`, it was found with those flags lifted. If one of them is wrong, the firing
    reveals that square.
    """

    firing: Firing
    chain: tuple[Firing, ...] = ()
    doubt: Doubt | None = None


def advice(game: Game, options: Options, sync: EngineSync, trust: Trust) -> Advice | None:
    flags, wrong = trust.doubted()
    if wrong:
        doubt = Doubt(flags, wrong, are_wrong(wrong, game.grid))
        if refutation := _refutation(game, doubt, options.budget):
            return refutation
    with suppress(*[Impossible] * bool(flags)):  # Each flag may be possible, but not all together.
        coming = sync.look_ahead()
        if coming and coming[-1].squares:
            if not trust.doubt(coming[-1]):
                trust.learn(coming[-1])
                return _last_of(coming)
        elif not flags:
            return _with_guessing(game, options, game.position(), Guess.rule_names, len(coming))
    found = _with_guessing(game, options, game.position().without_flags(flags))
    them = "them" if len(flags) > 1 else "it"
    named = flags_at(flags, game.grid)
    text = f"The numbers do not prove the {named}, so this hint ignores {them}."
    return found and found._replace(doubt=Doubt(flags, (), text))


def _last_of(firings: list[Firing]) -> Advice | None:
    if not firings:
        return None
    links = chains(firings)[len(firings) - 1]
    return Advice(firings[-1], tuple([firings[link] for link in links]))


def _with_guessing(
    game: Game,
    options: Options,
    position: Position,
    by: Sequence[str] | None = None,
    later: int = 0,
) -> Advice | None:
    """Find the first move, or the first `by` these rules, in an engine that may guess.

    It is numbered as if `later` firings came before it.
    """
    guessing = options.changed(disabled=options.disabled - set(Guess.rule_names))
    firings = fire_aside(guessing, position, by)
    numbered = enumerate(firings[-1:] if by else firings, game.steps + later + 1)
    return _last_of([firing.preview(step, position.status) for step, firing in numbered])


def _refutation(game: Game, doubt: Doubt, budget: int) -> Advice | None:
    """Find the firing that shows a wrong flag to be safe, taking the easiest flag to see."""
    position, pair = game.position(), game.grid.pair
    analysis = advise(position, budget=budget)
    reasons = {flag: each for flag in doubt.wrong if (each := analysis.reasons.get(pair(flag)))}
    if not reasons:
        return None
    flag = min(reasons, key=lambda flag: reasons[flag].effort)
    steps = distinct(analysis.explain(*pair(flag)).values())
    why = " ".join([doubt.text, *(step.why for step in steps)])
    clues = tuple({clue.square: clue for step in steps for clue in step.proof.clues}.values())
    # Of all that the firing concluded, the hint shows only this square, with the whole argument.
    firing = reasons[flag].firing.preview(game.steps + 1, position.status)
    firing.conclusions, firing.squares = [Conclusion((), (flag,), clues, why)], [flag]
    firing.joined_proofs = [step.proof for step in steps]
    return Advice(firing, (), doubt)
