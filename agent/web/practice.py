"""The requests of the Practice screen. The page holds the puzzle, as a position with no mines."""

from random import randrange

from agent.game.minefield import Puzzle
from agent.game.position import Square
from agent.play.practice import Exercise
from agent.play.puzzles import puzzle, puzzle_names
from agent.web import params
from agent.web.boards import draft_of, sent_board
from agent.web.drawing import proof_state
from agent.web.params import Json
from agent.web.tab import Tab


def _topics(_: Tab) -> Json:
    return {"topics": [{"name": name, "about": ""} for name in puzzle_names()]}


def _puzzle(tab: Tab) -> Json:
    """Deal a puzzle for a pattern or a technique."""
    seed = params.optional("seed")
    wishes = params.text("name"), randrange(10**6) if seed is None else seed
    return tab.work.in_worker("Dealing a puzzle", _dealt, *wishes, tab.options.budget)


def _dealt(name: str, seed: int, budget: int) -> Json:
    return posed(f"{name} puzzle", puzzle(name, seed), budget)


def posed(name: str, board: Puzzle, budget: int) -> Json:
    exercise = Exercise(board, budget)
    return {"draft": draft_of(name, exercise.position), "question": exercise.question}


def _answer(tab: Tab) -> Json:
    """Judge a move in the puzzle that was sent. With no move, give the solution."""
    move = params.square() if params.text("row") else None, params.flag("flag")
    budget = tab.options.budget
    return tab.work.in_worker("Finding the proof", _judged, sent_board(), *move, budget)


def _judged(board: Puzzle, place: Square | None, flag: bool, budget: int) -> Json:
    exercise = Exercise(board, budget)
    right, text, lesson = exercise.answer(place, flag) if place else exercise.solution()
    proofs = [proof_state(reason.proof) for reason in lesson.reasons] if lesson else []
    return {"right": right, "text": text, "why": lesson.why if lesson else "", "proofs": proofs}


VIEWS = {"practice-topics": _topics, "practice-puzzle": _puzzle, "practice-answer": _answer}
