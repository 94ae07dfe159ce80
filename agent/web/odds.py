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
from rules.kit.words import chance_of_mine, count

Question = tuple[Position, int, bool]  # a position, the budget, and whether to trust its flags

_PENDING: Json = {
    "pending": True,
    "best": None,
    "why": "No square is certainly safe. Looking for the best guess.",
    "guesses": [],
    "dead": [],
    "fifties": [],
}
_VERDICTS = {"best": "a best guess", "fine": "a fine guess", "worse": "a worse move than the best"}


def _odds(tab: Tab) -> Json:
    """Analyse the editor's draft if one was sent, or else the tab's board.

    With the parameter `square`, explain only that square. With `quick`, do not wait for a guess.
    """
    position = position_of(boards.sent_board()) if boards.has_draft() else tab.position
    question = position, tab.options.budget, params.flag("trust")
    if (square := params.optional("square")) is not None:
        return tab.work.in_worker("Looking at the square", _explained, question, square)
    quick = params.flag("quick")
    doing = "Counting the layouts" if quick else "Finding the best move"
    return tab.work.in_worker(doing, _overview, question, quick)


@lru_cache(maxsize=1)  # Questions about single squares follow the overview.
def _analysis(position: Position, budget: int, trust: bool) -> Analysis:
    return (analyse if trust else advise)(position, budget=budget)


def _overview(question: Question, quick: bool) -> Json:
    analysis = _analysis(*question)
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
        "summary": f"{layouts}. Certain: {certain}.",
        **(_PENDING if quick and analysis.needs_guess else _advice(analysis)),
        "wrong": flags.wrong,
        "unproven": flags.unproven,
        "warning": _wrong_flags(analysis),
        "reasons": [
            {"mine": reason.mine, "squares": [grid.id(*s) for s in squares], "why": _words(reason)}
            for reason, squares in reasons
        ],
    }


def _advice(analysis: Analysis) -> Json:
    grid, guessing = analysis.position.grid, analysis.needs_guess
    return {
        "pending": False,
        "best": analysis.best and grid.id(*analysis.best),
        "why": analysis.why,
        "guesses": [
            {"squares": [grid.id(each.row, each.col)], "why": each.why}
            for each in (analysis.candidates if guessing else ())
        ],
        "dead": [grid.id(*square) for square in (analysis.dead if guessing else ())],
        "fifties": [[grid.id(*square) for square in among] for among in analysis.fifty_fifties],
    }


def _estimates(analysis: Analysis) -> dict[int, float]:
    flat = (risk for row in analysis.estimates or () for risk in row)
    return {square: risk for square, risk in enumerate(flat) if risk is not None}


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
    return f"{reason.why} {_caution(reason)}".rstrip()


def _caution(reason: Reason) -> str:
    return f"This {resting_on(reason.assumes)}." if reason.assumes else ""


def _explained(question: Question, square: int) -> Json:
    analysis = _analysis(*question)
    grid = analysis.position.grid
    place = grid.pair(square)
    if reasons := [reason for reason, _ in _grouped(analysis.explain(*place).items())]:
        return {
            "title": f"{place} is {'a mine' if reasons[-1].mine else 'safe'}",
            "why": " ".join(each.why for each in reasons),
            "caution": _caution(reasons[-1]),
            "proofs": [proof_state(reason.proof, grid) for reason in reasons],
        }
    if square in analysis.flags.proven:
        return {"title": f"{place} is a mine", "why": "The numbers prove this flag.", "proofs": []}
    if not (comparison := analysis.compare(*place)):
        why = "The numbers do not show whether it is a mine."
        return {"title": f"{place} is not certain", "why": why, "proofs": []}
    odds = f"It has {chance_of_mine(1 - comparison.own.safety)}"
    return {
        "title": f"{place} is {_VERDICTS[comparison.verdict]}",
        "why": f"{odds}{', as roughly estimated' * analysis.over_budget}. {comparison.reason}",
        "proofs": [],
        "verdict": comparison.verdict,
        "rival": comparison.rival.square,
        "table": comparison.table,
    }


VIEWS = {"odds": _odds}
