"""Writes the sentences of a review."""

from collections import Counter
from collections.abc import Sequence
from math import prod

from agent.game.replay import Replay
from agent.play.lessons import Lesson
from agent.review.judge import (
    BLUNDER,
    CERTAIN,
    FIRST,
    FORCED,
    GUESSES,
    LABELS,
    NEEDLESS,
    POOR,
    UNJUDGED,
    JudgedClick,
)
from agent.review.moments import Pause, WrongFlag
from rules.kit.facts import FLAGGED_MINE
from rules.kit.words import chance_of_mine, count, joined, listing, percent, places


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
    """Describe the guesses, as in "3 guesses, 2 of them mistakes"."""
    made = [click for click in clicks if click.kind in GUESSES]
    if len(made) > 1:
        faults = sum(click.fault for click in made)
        which = {0: "none", len(made): "both" if faults == 2 else "all"}.get(faults, faults)
        said = f"{len(made):,} guesses, {which} of them {'mistakes' if faults > 1 else 'a mistake'}"
    else:
        said = f"1 {made[0].label} guess" if made else "no guess"
    if unjudged := sum(click.kind == UNJUDGED for click in clicks):
        return f"{count(unjudged, 'click')} that could not be judged, and otherwise {said}"
    return said


def _loss(game: Replay, click: JudgedClick) -> str:
    did = _you_clicked(game, click)
    if click.kind == FIRST:
        return f"Bad luck: your first click, {_place(game, click.square)}, was a mine."
    if click.kind == BLUNDER:
        return f"{did}, which {_shown_by(game, click)} to be a mine; {_were_safe(click)}."
    if click.label == NEEDLESS:
        return f"{did}, which {_risked(click)}. You did not need to guess: {_were_safe(click)}."
    if not click.comparison:
        return f"{did}, a mine. {why(game, click)}"
    if click.fault:
        return f"{did}, which {_risked(click)}. You had to guess, but {_better(game, click)}."
    return f"Bad luck. {did}, which {_risked(click)}. {_no_fault(click)}"


def why(game: Replay, click: JudgedClick, proofs: bool = True) -> str:
    place = _place(game, click.square)
    if click.kind == FIRST:
        return "This was the first click, so there were no numbers to use."
    if click.kind == CERTAIN:
        return f"The numbers proved that {place} was safe."
    if click.kind == UNJUDGED:
        return f"Counting was over its budget, so it is not known whether {place} was a guess."
    if click.kind == FORCED and not click.comparison:
        return "You had to guess. The odds are not known, because counting was over its budget."
    if not click.fault:
        return f"{place} {_risked(click)}. {_no_fault(click)}"
    if click.label == POOR and click.comparison:
        return f"You had to guess, but there was a better guess. {click.comparison.why}"
    if click.kind == NEEDLESS:
        said = f"{place} {_risked(click)}, while {_were_safe(click)}."
    else:
        said = f"{place} was certainly a mine, and {_were_safe(click)}."
        said += f" {click.refuted.why}" if click.refuted and proofs else ""
    if not click.missed:
        return said
    said += f" You missed {_move(game, click.missed)}."
    if click.view and click.missed.square in click.view.flags:
        said += " Your flag there was wrong."
    return f"{said} {click.missed.why}" if proofs and click.missed.why not in said else said


def brief(game: Replay, click: JudgedClick) -> str:
    """Return a few words for a list in which the click's label is shown already."""
    said = _place(game, click.square)
    if click.kind in GUESSES and click.risk is not None:
        said += f", with {chance_of_mine(click.risk)}"
    if click.label == POOR:
        return f"{said}; {_better(game, click)}"
    return f"{said}; missed {_move(game, click.missed)}" if click.fault and click.missed else said


def pause(game: Replay, pause: Pause) -> str:
    said = f"You waited {pause.length:.1f} s"
    if pause.found and pause.lesson:
        return f"{said}, and then found {_move(game, pause.lesson)}."
    said += f" before your click at {_place(game, pause.square)}."
    if pause.lesson:
        return f"{said} The move to see was {_move(game, pause.lesson)}."
    return f"{said} No square was certainly safe." if pause.view.complete else said


def wrong_flag(game: Replay, flag: WrongFlag) -> str:
    said = f"Your flag at {_place(game, flag.square)} was wrong"
    said += ", and you lifted it later." if flag.lifted else "."
    if flag.lesson:
        return f"{said} The square was certainly safe, by {flag.lesson.name}."
    return f"{said} The numbers did not prove that it was a mine."


def _move(game: Replay, lesson: Lesson) -> str:
    """Return a phrase such as "the safe square (2, 1), by the pattern 1-2-1"."""
    what = "mine at" if lesson.reasons[-1].mine else "safe square"
    return f"the {what} {_place(game, lesson.square)}, by {lesson.name}"


def _no_fault(click: JudgedClick) -> str:
    assert click.comparison
    if click.comparison.fifty_fifty:
        return "No number could settle that 50/50."
    return f"{'You had to guess. ' * (click.kind == FORCED)}{click.comparison.reason}"


def _better(game: Replay, click: JudgedClick) -> str:
    assert click.comparison
    rival = click.comparison.rival
    return f"{_place(game, rival.square)} was better, with {chance_of_mine(1 - rival.safety)}"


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
    assert click.view
    safe = len(click.safe)
    known = f"{count(safe, 'square')} {'was' if safe == 1 else 'were'} certainly safe"
    if click.view.complete:
        return known if safe else "no square was certainly safe"
    return f"at least {known}" if safe else "counting was over its budget for the other squares"


def _risked(click: JudgedClick) -> str:
    return "was a guess" if click.risk is None else f"had {chance_of_mine(click.risk)}"


def kinds(clicks: Sequence[JudgedClick]) -> str:
    """Return how many clicks had each label, or "" if there was only a first click."""
    made = Counter(click.label for click in clicks if click.kind != FIRST)
    said = ", ".join(f"{made[label]:,} {label}" for label in LABELS if made[label])
    return said and f"Reveals: {said}."


def survival(clicks: Sequence[JudgedClick], of_all: float | None) -> str:
    """Return a sentence on the chance of surviving the guesses, or "" if there was none."""
    made = [click for click in clicks if click.kind in GUESSES]
    if not made or of_all is None:
        return ""
    which = {1: "the guess", 2: "both guesses"}.get(len(made), f"all {len(made):,} guesses")
    said = f"The chance of surviving {which} was {percent(of_all)}"
    needless = [click.survival or 0.0 for click in made if click.label == NEEDLESS]
    if 0 < len(needless) < len(made):
        said += f". For the needless guesses alone it was {percent(prod(needless))}"
    return f"{said}."


def over_budget(clicks: Sequence[JudgedClick], budget: int) -> str:
    unjudged = sum(click.kind == UNJUDGED for click in clicks)
    no_odds = sum(click.risk is None for click in clicks) - unjudged
    gaps = {"could not be judged": unjudged, "got no odds": no_odds}
    said = joined([f"{count(amount, 'click')} {gap}" for gap, amount in gaps.items() if amount])
    return f"Counting took more than the budget of {budget:,} steps, so {said}."
