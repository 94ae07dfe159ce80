"""The rules run ahead of the game in their own process, and that changes nothing."""

from itertools import combinations
from random import Random

import pytest

from agent.check import relay as relaying
from agent.check.audit import audit
from agent.check.ladder import puzzle
from agent.check.probes import metered
from agent.check.relay import Relay, settled_by
from agent.engine.options import Options
from agent.engine.worker import SubprocessRules
from agent.errors import RuleError
from agent.play.puzzles import play_to_end
from tests.check.students import LUCK, ONE_NUMBER, python, rule_file
from tests.support import brute
from tests.support.fields import case, field

PUZZLES = [puzzle(Random(seed)) for seed in range(80)]
FILES = {
    "own-sets.py": rule_file("own-sets.py"),
    "blame.clp": rule_file("blame.clp"),
    "lucky.py": python(ONE_NUMBER, LUCK),
}


def story(game):
    return game.outcome, [
        (turn.firing.rule, turn.firing.facts, turn.firing.moves, turn.changes)
        for turn in game.turns
    ]


@pytest.mark.parametrize("name", FILES)
def test_a_relayed_game_is_the_game_that_a_session_plays(name):
    here = Options((name, FILES[name]))
    with SubprocessRules(here.source, compiler=metered) as rules:
        for number, minefield in enumerate([*PUZZLES, case("beginner-1")]):
            options = here.changed(course=number % 3 == 0)
            relay = Relay(options.changed(source=rules), minefield)
            relay.play_to_end()
            assert story(relay.game) == story(play_to_end(options, minefield).game)


def test_what_one_or_two_numbers_settle_holds_in_every_layout():
    alone, together = 0, 0
    for position in (each.position for each in PUZZLES if len(each.position.status) <= 16):
        layouts, around = list(brute.layouts(position)), position.grid.neighbours
        for pair in combinations(range(len(position.status)), 2):
            settled = settled_by(pair, position.status, around)
            assert all((s in mines) == mine for mines in layouts for s, mine in settled.items())
            singly = {s for number in pair for s in settled_by([number], position.status, around)}
            alone, together = alone + len(singly), together + len(settled.keys() - singly)
    assert alone > 50 and together > 20


def test_the_rules_do_not_run_on_after_a_wrong_flag():
    text = python(
        """
    @Rule(AS.a << number())
    def rash(self, a): self.flag_square(a.unknowns[-1])

    @Rule(Remaining(mines=0), salience=9)
    def crash(self): raise ValueError("the game was over")
"""
    )
    with SubprocessRules(("a.py", text), compiler=metered) as rules:
        result = audit(Options(rules), field("2x2x1 mH 11"))
    assert (result.outcome, result.counterexample.move.rule) == ("lost", "rash")


def test_a_rule_that_fires_for_ever_is_named(monkeypatch):
    monkeypatch.setattr(relaying, "most_idle", lambda squares: 300)
    text = "(deffacts start (n 0)) (defrule count (n ?n) => (assert (n (+ ?n 1))))"
    rules = SubprocessRules(("a.clp", text), compiler=metered)
    with rules, pytest.raises(RuleError, match="rule count fires for ever"):
        audit(Options(rules), field("2x2x1 mH 11"))
