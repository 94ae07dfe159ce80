"""The requests for the odds of a position, and for the reason behind one square."""

from collections.abc import Iterable
from functools import lru_cache

from agent.game.minefield import position_of
from agent.game.position import Position, Square
from agent.play.analysis import Analysis, Reason, advise, analyse, resting_on, why_no_odds
from agent.play.trust import are_wrong
from agent.web import boards, params
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.tab import Tab
from rules.kit.words import count, percent


def _odds(tab: Tab) -> Json:
    """Analyse the editor's draft if one was sent, or else the tab's board.

    With the parameter `square`, explain only that square.
    """
    position = position_of(boards.sent_board()) if boards.has_draft() else tab.position
    question = position, tab.options.budget, params.flag("trust"), params.optional("square")
    return tab.work.in_worker("Counting the layouts", _answer, *question)


def _answer(position: Position, budget: int, trust: bool, square: int | None) -> Json:
    analysis = _analysis(position, budget, trust)
    return _overview(analysis) if square is None else _explained(analysis, square)


@lru_cache(maxsize=1)  # Questions about single squares follow the overview.
def _analysis(position: Position, budget: int, trust: bool) -> Analysis:
    return (analyse if trust else advise)(position, budget=budget)


def _overview(analysis: Analysis) -> Json:
    position, flags = analysis.position, analysis.flags
    grid = position.grid
    if analysis.layouts is not None:
        layouts = count(analysis.layouts, "layout").capitalize()
    elif lack := why_no_odds(position):
        layouts = f"There are no odds, because {lack}"
    elif analysis.estimates:
        layouts = "There is too much to count, so the figures are only estimates"
    else:
        layouts = "There is too much to count, so only some certain squares are shown"
    certain = f"{len(analysis.safe)} safe, {count(len(analysis.mines), 'mine')}"
    reasons = sorted(_grouped(analysis.reasons.items()), key=lambda each: each[0].mine)
    return {
        "risks": {**_estimates(analysis), **analysis.risks()},
        "estimated": bool(analysis.estimates),
        "best": analysis.best and grid.id(*analysis.best),
        "why": analysis.why,
        "summary": f"{layouts}. Certain: {certain}.",
        "guesses": [
            {"squares": [grid.id(each.row, each.col)], "why": each.why}
            for each in analysis.candidates
            if not analysis.safe
        ],
        "dead": [grid.id(*square) for square in analysis.dead if not analysis.safe],
        "fifties": [[grid.id(*square) for square in among] for among in analysis.fifty_fifties],
        "wrong": flags.wrong,
        "unproven": flags.unproven,
        "warning": _wrong_flags(analysis),
        "reasons": [
            {"mine": reason.mine, "squares": [grid.id(*s) for s in squares], "why": _words(reason)}
            for reason, squares in reasons
        ],
    }


def _estimates(analysis: Analysis) -> dict[int, float]:
    """Return the estimated risks. They are never 0 or 1, which would mean a proof."""
    flat = (risk for row in analysis.estimates or () for risk in row)
    return {s: min(max(risk, 0.001), 0.999) for s, risk in enumerate(flat) if risk is not None}


def _wrong_flags(analysis: Analysis) -> str:
    if not (wrong := analysis.flags.wrong):
        return ""
    grid = analysis.position.grid
    reasons = _grouped(analysis.explain(*grid.pair(wrong[0])).items())
    return " ".join([are_wrong(wrong, grid), *(reason.why for reason, _ in reasons)])


def _grouped(reasons: Iterable[tuple[Square, Reason]]) -> list[tuple[Reason, list[Square]]]:
    """Return each reason once, with the squares that it settles."""
    groups: dict[int, tuple[Reason, list[Square]]] = {}
    for square, reason in reasons:
        groups.setdefault(id(reason), (reason, []))[1].append(square)
    return list(groups.values())


def _words(reason: Reason) -> str:
    return f"{reason.why} This {resting_on(reason.assumes)}." if reason.assumes else reason.why


def _explained(analysis: Analysis, square: int) -> Json:
    grid = analysis.position.grid
    place = grid.pair(square)
    if reasons := [reason for reason, _ in _grouped(analysis.explain(*place).items())]:
        return {
            "title": f"{place} is {'a mine' if reasons[-1].mine else 'safe'}",
            "why": " ".join([*(each.why for each in reasons[:-1]), _words(reasons[-1])]),
            "proofs": [proof_state(reason.proof, grid) for reason in reasons],
        }
    if square in analysis.flags.proven:
        return {"title": f"{place} is a mine", "why": "The numbers prove this flag.", "proofs": []}
    return {"title": f"{place} is not certain", "why": _chances(analysis, square), "proofs": []}


def _chances(analysis: Analysis, square: int) -> str:
    place = analysis.position.grid.pair(square)
    if (risk := analysis.risks().get(square)) is not None:
        words = [f"It is a mine in {percent(risk)} of the layouts that fit."]
    elif (risk := _estimates(analysis).get(square)) is not None:
        words = [f"Its chance of a mine is estimated at {percent(risk)}."]
    else:
        words = ["The numbers do not show whether it is a mine."]
    words += [each.why for each in analysis.candidates if each[:2] == place]
    words += ["It is dead: revealing it would tell you nothing new."] * (place in analysis.dead)
    words += ["It is part of a 50/50." for among in analysis.fifty_fifties if place in among][:1]
    return " ".join(words)


VIEWS = {"odds": _odds}
