"""The requests for the review of a replay, or of the game that was just played."""

from agent.game.position import SYMBOL
from agent.game.replay import Replay
from agent.play.lessons import Lesson, PlayerView
from agent.review import Review, review, words
from agent.review.judge import JudgedClick
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.replays import asked_step, reviewed_game
from agent.web.tab import Tab


def _review(tab: Tab) -> Json:
    return tab.work.in_worker("Reviewing the game", _drawn, reviewed_game(tab), tab.options.budget)


def _drawn(game: Replay, budget: int) -> Json:
    found, position = review(game, budget), game.given.position
    judged: list[list[Json]] = [[] for _ in game.turns]
    for click in found.clicks:
        judged[click.step].append(_click_state(found, click))
    steps = [
        {
            "click": step.click and step.click._asdict(),
            "changes": [[square, SYMBOL[shown]] for square, shown in step.changes.items()],
            "judged": squares,
        }
        for step, squares in zip(game.turns, judged)
    ]
    return {
        "verdict": found.verdict,
        "about": words.about(game),
        "cautions": found.cautions,
        "summary": found.summary,
        "size": {"rows": position.rows, "cols": position.cols, "mines": position.mines},
        "start": "".join(position.to_rows()),
        "mines": sorted(game.given.mine_ids) if found.outcome == "lost" else [],
        "steps": steps,
    }


def _click_state(found: Review, click: JudgedClick) -> Json:
    return {
        "square": click.square,
        "kind": click.kind,
        "hit": click.hit,
        "why": found.why(click),
        "brief": words.brief(found.game, click),
        "best": click.best if click.had_better else None,
        "safe": click.safe,
        "missed": _proofs(click.missed),
        "refuted": _proofs(click.refuted),
    }


def _proofs(lesson: Lesson | None) -> list[Json]:
    return [proof_state(reason.proof) for reason in lesson.reasons] if lesson else []


def _proof(tab: Tab) -> Json:
    """Say why a click's squares were safe. This is slow, so it is done only on request."""
    game = reviewed_game(tab)
    step = asked_step(game)
    return tab.work.in_worker("Finding the proof", _proved, game, step, tab.options.budget)


def _proved(game: Replay, step: int, budget: int) -> Json:
    view = PlayerView(game.position_after(step), budget)
    proofs: list[Json] = []
    for square in game.turns[step].aimed:
        lesson = view.simplest([square])
        proofs += [proof for proof in _proofs(lesson) if proof not in proofs]
    return {"proofs": proofs}


VIEWS = {"review": _review, "review-proof": _proof}
