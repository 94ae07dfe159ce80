"""The review of a game played in a Session."""

from agent import Minefield, Session
from agent.cli.review import show_played
from agent.review import recorded, review
from tests.review.players import reviewed
from tests.review.recorder import seeded_game

SUBSET = Minefield.from_mines(4, 4, [(2, 0), (2, 3), (3, 3)])


def judgements(found):
    return [(click.square, click.kind, click.risk, click.best, click.hit) for click in found.clicks]


def test_it_is_the_review_that_its_replay_gets():
    compared = 0
    for game in map(seeded_game, range(90)):
        filed = reviewed(game)
        steps, mines = filed.game.turns, filed.game.dealt.mine_ids
        flagged = {square for step in steps if not step.aimed for square in step.changes}
        if not steps or not steps[0].aimed or filed.clicks[0].hit or not flagged <= mines:
            continue  # a Session opens the first square itself, and its openings lift flags
        session = Session(filed.game.dealt)
        for click in filed.game.clicks[1:]:
            (session.flag if click.action == "flag" else session.reveal)(click.row, click.col)
        played = review(recorded(session))
        assert judgements(played) == judgements(filed)[1:]
        assert played.outcome == game.outcome
        compared += 1
    assert compared > 20


def test_the_rules_moves_are_seen_but_not_judged(capsys):
    session = Session(SUBSET)
    session.step()
    show_played(session)
    assert capsys.readouterr().out == ""
    session.reveal(3, 3)
    session.undo()
    session.reveal(2, 0)
    show_played(session)
    out = capsys.readouterr().out
    assert out.startswith("You clicked (2, 0), which ")
    assert "The rules took 1 turn. Only your own clicks are judged." in out
    assert "Reveals: 1 blunder." in out


def test_a_loss_by_a_rule_is_not_the_players(write):
    rules = "(defrule rash (MineSquare (id 8) (status -4)) => (reveal-square 8))"
    session = Session(SUBSET, rules=write("rash.clp", rules))
    session.reveal(2, 1)
    session.step()
    found = review(recorded(session))
    assert (found.outcome, found.fatal) == ("lost", None)
    assert "rash" in found.verdict
