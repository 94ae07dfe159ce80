"""The requests for the review of a replay, or of the game that was just played."""

from agent.game.position import SYMBOL
from agent.game.replay import Replay
from agent.play.lessons import Lesson, PlayerView
from agent.review import Review, review, words
from agent.review.judge import JudgedClick
from agent.review.moments import Pause, WrongFlag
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
    moments: list[list[Json]] = [[] for _ in game.turns]
    for flag in found.wrong_flags:
        moments[flag.step].append(_moment_state(found, flag))
    for pause in found.pauses:
        moments[pause.step].append(_moment_state(found, pause))
    steps = [
        {
            "click": step.click and step.click._asdict(),
            "changes": [[square, SYMBOL[shown]] for square, shown in step.changes.items()],
            "judged": squares,
            "moments": others,
        }
        for step, squares, others in zip(game.turns, judged, moments)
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
        "label": click.label,
        "fault": click.fault,
        "hit": click.hit,
        "why": found.why(click),
        "lead": found.why(click, proofs=False),
        "brief": words.brief(found.game, click),
        "best": click.better,
        "safe": click.safe,
        "missed": _proofs(click.missed),
        "refuted": _proofs(click.refuted),
    }


def _moment_state(found: Review, moment: Pause | WrongFlag) -> Json:
    return {
        "label": "pause" if isinstance(moment, Pause) else "wrong flag",
        "lead": found.why(moment, proofs=False),
        "proofs": _proofs(moment.lesson),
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
