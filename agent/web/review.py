"""The review of a replay that was opened, or of the game just played."""

from typing import Any

from agent.errors import BadInput
from agent.formats.registry import Reading
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.position import SYMBOL
from agent.game.replay import Replay
from agent.review import Review, review, words
from agent.review.judge import Judged
from agent.review.lessons import Lesson, Tutor
from agent.review.played import player_revealed, recorded
from agent.web import params
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.tab import Tab


def keep_replay(tab: Tab, reading: Reading) -> None:
    if reading.games:
        game = reading.games[0]
        tab.kept["saved" if game.saved else "replay"] = _stored(game)


def _stored(game: Replay) -> Json:
    position = game.given.position
    return {
        "field": [position.rows, position.cols, game.given.mine_squares],
        "steps": [[turn.click, turn.aimed, list(turn.changes.items())] for turn in game.turns],
        **{key: getattr(game, key) for key in ("player", "mode", "seconds", "spent", "cautions")},
    }


def _restored(field: list[Any], steps: list[Any], **rest: Any) -> Replay:
    game = Replay(Minefield.from_mines(*field))
    for click, aimed, changes in steps:
        game.add_turn(Click(*click), aimed, dict(changes))
    vars(game).update(rest)
    return game


def review_source(tab: Tab) -> str | None:
    """What there is to review. A replay's field can be played too, and then that game leads."""
    if tab.session and tab.session.outcome and player_revealed(tab.session):
        return "played"
    return next((source for source in ("replay", "saved") if source in tab.kept), None)


def _game(tab: Tab) -> Replay:
    if not (source := review_source(tab)):
        raise BadInput("there is nothing to review: open a replay, or play a game to its end")
    return recorded(tab.game) if source == "played" else _restored(**tab.kept[source])


def _review(tab: Tab) -> Json:
    return tab.work.apart("Reviewing the game", _drawn, _game(tab), tab.setup.budget)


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


def _click_state(found: Review, click: Judged) -> Json:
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


def _step(tab: Tab) -> tuple[Replay, int]:
    game, step = _game(tab), params.number("step")
    if step >= len(game.turns):
        raise BadInput(f"the game has no step {step}")
    return game, step


def _play_from(tab: Tab) -> None:
    """On a board of its own, so that Undo comes back to the review."""
    game, step = _step(tab)
    position = game.position_after(step)
    tab.open(f"{tab.name}, at click {step + 1}", Minefield(position, game.given.mine_ids))


def _proof(tab: Tab) -> Json:
    """Why a step's squares were safe, which is worked out only when it is asked."""
    game, step = _step(tab)
    return tab.work.apart("Finding the proof", _proved, game, step, tab.setup.budget)


def _proved(game: Replay, step: int, budget: int) -> Json:
    position, tutor = game.seen_before(step), Tutor(budget)
    proofs: list[Json] = []
    for square in game.turns[step].aimed:
        lesson = tutor.simplest(position, [square], square)
        proofs += [proof for proof in _proofs(lesson) if proof not in proofs]
    return {"proofs": proofs}


ACTIONS = {"review-play": _play_from}
VIEWS = {"review": _review, "review-proof": _proof}
