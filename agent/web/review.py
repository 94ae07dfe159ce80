"""The requests for the review of a replay, or of the game that was just played."""

from typing import Any

from agent.errors import BadInput
from agent.formats.registry import Reading
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.position import SYMBOL
from agent.game.replay import Replay
from agent.review import Review, player_revealed, recorded, review, words
from agent.review.judge import JudgedClick, Lesson, LessonFinder
from agent.web import params
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.tab import Tab


def keep_replay(tab: Tab, reading: Reading) -> None:
    """Keep the game that a file held, if it held one, so that it can be reviewed."""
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
    """Say what there is to review. A finished game comes before the replay that it was on."""
    if tab.session and tab.session.outcome and player_revealed(tab.session):
        return "played"
    return next((source for source in ("replay", "saved") if source in tab.kept), None)


def _game(tab: Tab) -> Replay:
    if not (source := review_source(tab)):
        raise BadInput("There is nothing to review. Open a replay, or play a game to its end.")
    return recorded(tab.require_session()) if source == "played" else _restored(**tab.kept[source])


def _review(tab: Tab) -> Json:
    return tab.work.in_worker("Reviewing the game", _drawn, _game(tab), tab.options.budget)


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


def _step(tab: Tab) -> tuple[Replay, int]:
    game, step = _game(tab), params.number("step")
    if step >= len(game.turns):
        raise BadInput(f"the game has no step {step}")
    return game, step


def _play_from(tab: Tab) -> None:
    """Play on from a click. It opens as a new board, so that Undo returns to the review."""
    game, step = _step(tab)
    position = game.position_after(step)
    tab.open(f"{tab.name}, at click {step + 1}", Minefield(position, game.given.mine_ids))


def _proof(tab: Tab) -> Json:
    """Say why a click's squares were safe. This is slow, so it is done only on request."""
    game, step = _step(tab)
    return tab.work.in_worker("Finding the proof", _proved, game, step, tab.options.budget)


def _proved(game: Replay, step: int, budget: int) -> Json:
    position, finder = game.seen_before(step), LessonFinder(budget)
    proofs: list[Json] = []
    for square in game.turns[step].aimed:
        lesson = finder.simplest(position, [square], square)
        proofs += [proof for proof in _proofs(lesson) if proof not in proofs]
    return {"proofs": proofs}


ACTIONS = {"review-play": _play_from}
VIEWS = {"review": _review, "review-proof": _proof}
