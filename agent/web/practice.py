"""The requests of the Practice screen. The page holds the puzzle, as a position with no mines."""

from contextlib import suppress
from random import randrange

from agent.errors import BadInput
from agent.game.minefield import Puzzle
from agent.game.position import Square
from agent.game.replay import Replay
from agent.play.practice import Exercise
from agent.play.puzzles import puzzle, techniques
from agent.proofs import PATTERNS
from agent.review import review
from agent.web import params
from agent.web.boards import draft_of, sent_board
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.replays import reviewed_game
from agent.web.tab import Tab

_ONE_NUMBER = "A number has all its mines already, or needs all its hidden squares."


def _topics(_: Tab) -> Json:
    """Return what there is to practise, from the easiest up."""
    lines = {techniques()[0]: _ONE_NUMBER} | {name: each.line for name, each in PATTERNS.items()}
    return {"topics": [{"name": name, "about": line} for name, line in lines.items()]}


def _puzzle(tab: Tab) -> Json:
    """Deal a puzzle for a pattern or a technique."""
    seed = params.optional("seed")
    wishes = params.text("name"), randrange(10**6) if seed is None else seed
    return tab.work.in_worker("Dealing a puzzle", _dealt, *wishes, tab.options.budget)


def _dealt(name: str, seed: int, budget: int) -> Json:
    return _posed(f"{name} puzzle", puzzle(name, seed), budget)


def _posed(name: str, board: Puzzle, budget: int) -> Json:
    exercise = Exercise(board, budget)
    return {"draft": draft_of(name, exercise.position), "question": exercise.question}


def _mistakes(tab: Tab) -> Json:
    """Return a puzzle for each mistake in the game that there is to review."""
    game, budget = reviewed_game(tab), tab.options.budget
    return tab.work.in_worker("Finding your mistakes", _mistakes_in, game, budget)


def _mistakes_in(game: Replay, budget: int) -> Json:
    found, puzzles = review(game, budget), []
    clicked = {click.step: click.square for click in found.faults if click.view}
    for (step, square), field in zip(clicked.items(), found.mistakes()):
        with suppress(BadInput):  # Past the budget, an answer cannot be judged.
            name = f"Your mistake at click {step + 1}"
            puzzles.append({**_posed(name, field, budget), "near": square})
    return {"puzzles": puzzles}


def _answer(tab: Tab) -> Json:
    """Judge a move in the puzzle that was sent. With no move, give the solution."""
    place = params.square() if params.text("row") else None
    asked = sent_board(), place, params.flag("flag"), params.optional("near"), tab.options.budget
    return tab.work.in_worker("Finding the proof", _judged, *asked)


def _judged(board: Puzzle, place: Square | None, flag: bool, near: int | None, budget: int) -> Json:
    exercise = Exercise(board, budget)
    right, text, lesson = exercise.answer(place, flag) if place else exercise.solution(near)
    proofs = [proof_state(reason.proof) for reason in lesson.reasons] if lesson else []
    return {"right": right, "text": text, "why": lesson.why if lesson else "", "proofs": proofs}


VIEWS = {
    "practice-topics": _topics,
    "practice-puzzle": _puzzle,
    "practice-mistakes": _mistakes,
    "practice-answer": _answer,
}
