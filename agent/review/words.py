"""Writes the sentences of a review."""

from collections import Counter
from collections.abc import Sequence

from agent.game.replay import Replay
from agent.review.judge import (
    BLUNDER,
    CERTAIN,
    FIRST,
    FORCED,
    GUESSES,
    KINDS,
    NEEDLESS,
    UNJUDGED,
    JudgedClick,
)
from rules.kit.facts import FLAGGED_MINE
from rules.kit.words import count, joined, listing, percent, places


def about(game: Replay) -> str:
    position, player = game.given.position, " ".join(game.player.split())[:80]
    size = f"{position.rows} x {position.cols}, {count(game.mines, 'mine')}"
    return f"{size}, {game.result}" + (f", by {player}" if player else "")


def verdict(
    game: Replay, outcome: str, clicks: Sequence[JudgedClick], fatal: JudgedClick | None
) -> str:
    if fatal:
        return _loss(game, fatal) + _wrong_flags(game, fatal)
    if outcome == "lost":
        return game.lost_by
    if not clicks:
        return "You opened no square."
    lead = "You won" if outcome == "won" else "The game is unfinished"
    return f"{lead}, with {_guessing(clicks)}."


def _guessing(clicks: Sequence[JudgedClick]) -> str:
    """Describe the guesses, as in "3 guesses, 2 of them needless"."""
    tallied = Counter(click.kind for click in clicks)
    made, needless = tallied[FORCED] + tallied[NEEDLESS], tallied[NEEDLESS]
    if made > 1:
        which = {0: "none", made: "both" if made == 2 else "all"}.get(needless, needless)
        said = f"{guesses(made)}, {which} of them needless"
    else:
        said = guesses(1, NEEDLESS if needless else FORCED) if made else "no guess"
    if unjudged := tallied[UNJUDGED]:
        return f"{count(unjudged, 'click')} that could not be judged, and otherwise {said}"
    return said


def guesses(amount: int, kind: str = "") -> str:
    return f"{amount:,} {kind + ' ' if kind else ''}guess{'es' * (amount != 1)}"


def _loss(game: Replay, click: JudgedClick) -> str:
    did = _you_clicked(game, click)
    if click.kind == FIRST:
        return f"Bad luck: your first click, {_place(game, click.square)}, was a mine."
    if click.kind == BLUNDER:
        return f"{did}, which {_shown_by(game, click)} to be a mine; {_were_safe(click)}."
    if click.kind == NEEDLESS:
        return (
            f"{did}, which was {_how_safe(click)}. You did not need to guess: {_were_safe(click)}."
        )
    if click.kind == UNJUDGED or click.risk is None:
        return f"{did}, a mine. {why(game, click)}"
    if click.had_better:
        return _forced(game, click)
    return f"Bad luck: no square was safer. {did}, which was {_how_safe(click)}."


def why(game: Replay, click: JudgedClick) -> str:
    place = _place(game, click.square)
    if click.kind == FIRST:
        return "This was the first click, so there were no numbers to use."
    if click.kind == CERTAIN:
        return f"The numbers proved that {place} was safe."
    if click.kind == UNJUDGED:
        return f"Counting was over its budget, so it is not known whether {place} was a guess."
    if click.kind == FORCED:
        return _forced(game, click)
    if click.kind == NEEDLESS:
        lead = f"{place} was {_how_safe(click)}, while {_were_safe(click)}."
    else:
        lead = f"{place} was certainly a mine, and {_were_safe(click)}."
        lead += f" {click.refuted.why}" if click.refuted else ""
    if not click.missed:
        return lead
    simplest = f"{_place(game, click.missed.square)}, by {click.missed.technique}"
    if click.missed.why in lead:
        return f"{lead} The simplest move was {simplest}, as above."
    return f"{lead} The simplest move was {simplest}. {click.missed.why}"


def brief(game: Replay, click: JudgedClick) -> str:
    """Return a few words for a list in which the click's kind is shown already."""
    place = _place(game, click.square)
    if click.kind in GUESSES:
        place += f", {_how_safe(click)}"
    if click.missed:
        place += f"; missed {_place(game, click.missed.square)}, by {click.missed.technique}"
    return place


def _forced(game: Replay, click: JudgedClick) -> str:
    if click.risk is None or click.best is None or click.best_risk is None:
        return "You had to guess. The odds are not known, because counting was over its budget."
    lead = f"You had to guess. {_place(game, click.square)} was"
    if not click.had_better:
        return f"{lead} {_how_safe(click)}, and no square was safer."
    taken, best = _different_percentages(1 - click.risk, 1 - click.best_risk)
    return f"{lead} {taken} safe, but {_place(game, click.best)} was {best} safe."


def _place(game: Replay, square: int) -> str:
    return str(game.given.position.grid.pair(square))


def _you_clicked(game: Replay, click: JudgedClick) -> str:
    made, place = game.turns[click.step].click, _place(game, click.square)
    if made and made.action == "chord":
        return f"Your chord at {made.row, made.col} opened {place}"
    return f"You clicked {place}"


def _shown_by(game: Replay, click: JudgedClick) -> str:
    if not (lesson := click.refuted):
        return "the numbers show"
    status = game.position_after(click.step).status
    names = [f"the {status[number]} at {_place(game, number)}" for number in lesson.numbers]
    if lesson.total:
        names.insert(0, "the total of mines")
    return f"{listing(names)} {'shows' if len(names) == 1 else 'show'}"


def _wrong_flags(game: Replay, click: JudgedClick) -> str:
    """Name the wrong flags that made a chord hit a mine. Return "" for any other click."""
    made, grid = game.turns[click.step].click, game.given.position.grid
    if not made or made.action != "chord":
        return ""
    status = game.position_after(click.step).status
    around = grid.neighbours[grid.id(made.row, made.col)]
    wrong = [s for s in around if status[s] == FLAGGED_MINE and s not in game.given.mine_ids]
    said = "flag at {} was" if len(wrong) == 1 else "flags at {} were"
    return f" Your {said.format(places(wrong, grid))} wrong."


def _were_safe(click: JudgedClick) -> str:
    safe = len(click.safe)
    known = f"{count(safe, 'square')} {'was' if safe == 1 else 'were'} certainly safe"
    if click.complete:
        return known if safe else "no square was certainly safe"
    return f"at least {known}" if safe else "counting was over its budget for the other squares"


def _how_safe(click: JudgedClick) -> str:
    return "a guess" if click.risk is None else f"{chance(1 - click.risk)} safe"


def chance(value: float) -> str:
    """Return a whole percentage, but never 0% or 100% for something that is not certain."""
    return f"{value:.0%}" if 0.01 <= value <= 0.99 or value in (0, 1) else percent(value)


def _different_percentages(worse: float, better: float) -> tuple[str, str]:
    """Return two chances with as many decimals as it takes to tell them apart."""
    shown, decimals = (chance(worse), chance(better)), 0
    while shown[0] == shown[1] and decimals < 9:
        decimals += 1
        shown = f"{worse:.{decimals}%}", f"{better:.{decimals}%}"
    return shown


def kinds(clicks: Sequence[JudgedClick]) -> str:
    """Return how many clicks were of each kind, or "" if there was only a first click."""
    made = Counter(click.kind for click in clicks)
    said = ", ".join(f"{made[kind]:,} {kind}" for kind in KINDS if made[kind] and kind != FIRST)
    return said and f"Reveals: {said}."


def survival(clicks: Sequence[JudgedClick], of_all: float | None, of_needless: float | None) -> str:
    """Return a sentence on the chance of surviving the guesses, or "" if there was none."""
    made = [click.kind for click in clicks if click.kind in GUESSES]
    if not made or of_all is None or of_needless is None:
        return ""
    which = {1: "the guess", 2: "both guesses"}.get(len(made), f"all {len(made):,} guesses")
    said = f"The chance of surviving {which} was {chance(of_all)}"
    if len(set(made)) > 1:
        said += f". For the needless guesses alone it was {chance(of_needless)}"
    return f"{said}."


def over_budget(clicks: Sequence[JudgedClick], budget: int) -> str:
    unjudged = sum(click.kind == UNJUDGED for click in clicks)
    no_odds = sum(click.risk is None for click in clicks) - unjudged
    gaps = {"could not be judged": unjudged, "got no odds": no_odds}
    said = joined([f"{count(amount, 'click')} {gap}" for gap, amount in gaps.items() if amount])
    return f"Counting took more than the budget of {budget:,} steps, so {said}."
