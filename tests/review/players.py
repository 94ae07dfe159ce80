"""Simulated players, whose games are recorded as replays."""

from random import Random

from agent import Position, Session, new
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.game.minefield import PRESETS
from agent.play.analysis.reasons import Reasoner
from agent.play.puzzles import only
from agent.review import review
from tests.review.recorder import Recorder


def reviewed(game, budget=10**6, **dialect):
    (replay,) = read(game.rawvf(**dialect).encode(), "game.rawvf", ReadOptions()).games
    return review(replay, budget)


def begun(field):
    game = Recorder(field.position.rows, field.position.cols, field.mine_ids)
    return game.click(field.position.status.index(0))


def own_game(seed, preset="expert"):
    """The agent's own game, with its guesses."""
    game = begun(field := new(*PRESETS[preset], seed=seed))
    for firing in Session(field, guess=True).run():
        game.click(*[square for square, mine in firing.verdicts.items() if not mine])
    return game


def blind_game(pattern, seed, pauses=False):
    """Makes every move that it can without one pattern, and then guesses, or only takes long.

    It peeks, so that it survives. One move in 200 is a careless guess, and one in 50 is slow.
    """
    size = PRESETS["expert"]
    game, random = begun(field := new(*size, seed=seed, no_guess=True)), Random(seed)
    while game.outcome == "unfinished":
        shown = [-2 if s in game.flags else n for s, n in enumerate(game.position().status)]
        moves = _moves_by_one_number(game, shown)
        if not moves:
            reasons = _reasons(Position(*size, tuple(shown)))
            moves = [s for s, each in reasons.items() if each.proof.pattern != pattern][:1]
        if not moves and pauses:
            game.wait(random.uniform(2, 6))
            moves = list(reasons)[:1]
        for square in moves or [None]:
            if random.random() < 0.02:
                game.wait(random.uniform(2, 6))
            if square is None or random.random() < 0.005:
                safe = sorted(set(game.hidden()) - field.mine_ids)
                edge = [s for s in safe if any(other in game.shown for other in game.near(s))]
                game.click(*random.sample(edge or safe, min(len(safe), 1)))
            elif square not in game.shown:
                (game.flag if square in game.mines else game.click)(square)
    return game


def _moves_by_one_number(game, shown):
    moves = set()
    for square, number in game.shown.items():
        near = [shown[other] for other in game.near(square)]
        if number - near.count(-2) in (0, near.count(-4)):
            moves.update(other for other in game.near(square) if shown[other] == -4)
    return sorted(moves)


def _reasons(position):
    """By square, the reasons of the moves that pairs of numbers give at once."""
    engine = only(["subset", "intersection"]).start(position)
    reasons = Reasoner(engine, position, ()).reasons()
    return {position.grid.id(*at): each for at, each in reasons.items() if not each.builds_on}
