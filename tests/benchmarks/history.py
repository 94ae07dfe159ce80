"""What going back and hinting cost late in a large game, against playing that game.

python -m tests.benchmarks.history [ROWS COLS]
"""

import sys
from statistics import median

from agent import Session, new
from tests.benchmarks.speed import timed


def undo_then_step(session):
    session.undo()
    session.step()


def follow_a_hint(session):
    move = session.hint().moves[0]
    (session.flag if move.action == "flag" else session.reveal)(move.row, move.col)


def play_most(session):
    while session.game.safe_left > len(session.game.status) // 10:
        session.step()


def main(rows=160, cols=300, rounds=100):
    session = Session(new(rows, cols, rows * cols * 99 // 480, seed=0, no_guess=True))
    whole = timed(play_most, session)[0]
    print(f"{len(session.turns):,} firings on {rows * cols:,} squares: {whole:.2f} s")
    for job in (undo_then_step, Session.hint, follow_a_hint):
        times = [timed(job, session)[0] for _ in range(rounds) if not session.outcome]
        usual, most = median(times), max(times)
        print(f"{job.__name__:15} median {usual * 1000:.2f} ms, most {most * 1000:.2f} ms", end="")
        print(f" (1/{whole / max(most, 1e-6):,.0f} of the game)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
