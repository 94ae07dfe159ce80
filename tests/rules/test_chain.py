"""Derived facts: the groups of `chain`, and users' own."""

import re

import pytest

from agent import Session, new
from agent.game.firing import chains
from rules import AS, MATCH, Agent, Fact, MinefieldVariables, MineSquare, Rule, number
from tests.support import brute
from tests.support.fields import CLP, case, case_path, small_field


def groups(session):
    return [fact for fact in session.engine.facts() if fact.template == "Group"]


@pytest.mark.parametrize("rules", [None, CLP], ids=["python", "jess"])
def test_a_group_holds_in_every_layout_and_none_is_left_at_the_end(rules):
    seen = 0
    for minefield in [case(6), case(7), *map(small_field, range(300 if rules is None else 60))]:
        session, position = Session(minefield, rules=rules, guess=True), None
        for _ in session.run():
            for group in groups(session):
                if position != session.position:
                    position, fitting = session.position, brute.layouts(session.position)
                squares, least, most = group.slots.values()
                assert all(position.status[square] == -4 for square in squares)
                assert all(least <= len(mines.intersection(squares)) <= most for mines in fitting)
                seen += 1
        assert session.outcome == "lost" or not groups(session)
    assert seen > 60


def test_groups_whose_premises_stand_survive_a_move():
    session, kept = Session(new(16, 30, 99, seed=3), guess=True), 0
    while not session.outcome:
        before = {group.fact for group in groups(session)}
        if session.step().squares:
            kept += len(before & {group.fact for group in groups(session)})
    assert kept > 5


def test_a_group_goes_with_the_flag_that_it_rested_on():
    session = Session(case(6))
    while session.engine.upcoming().rule != "combinations":
        session.step()
    before = {group.slots["squares"] for group in groups(session)}
    session.flag(1, 4)
    after = {group.slots["squares"] for group in groups(session)}
    assert after < before and after


def test_stock_rete_derives_the_same_facts():
    ours, theirs = (Session(case(7), matcher=matcher) for matcher in ("indexed", "stock"))
    assert list(ours.run()) == list(theirs.run()) and ours.outcome == "solved"


def test_the_chain_behind_a_move_is_the_firings_that_asserted_its_facts():
    firings = list(Session(case(7)).run())
    index, chain = next(iter(chains(firings).items()))
    assert firings[index].rule == "chain-safe"
    assert [firings[link].why for link in chain] == [
        "From the 2 at (0, 2) and the 1 at (0, 3), it asserts f-15: exactly 1 mine on (0, 1) and (1, 1).",  # noqa: E501
        "From the 1 at (0, 0), the 2 at (0, 2) and the 1 at (0, 3), it asserts f-16: no mine on (1, 0).",  # noqa: E501
    ]


class Near(Fact):
    """An unknown that some number touches."""


class Noted(Fact):
    pass


class Logical(Agent):
    @Rule(AS.a << number())
    def near(self, a):
        for square in a.unknowns:
            self.declare_logical(Near(square))

    @Rule(Near(MATCH.square))
    def note(self, square):
        self.declare_logical(Noted(square))


def own_facts(session):
    list(session.run())
    own = [fact for fact in session.engine.facts() if fact.template in ("Near", "Noted")]
    return sorted((fact.template, fact.slots["0"], fact.fact) for fact in own)


@pytest.mark.parametrize("matcher", ["indexed", "stock"])
def test_a_logical_fact_stays_while_one_of_its_supports_does(matcher):
    session = Session(case(1), rules=Logical, matcher=matcher)
    before = own_facts(session)
    session.flag(0, 0)  # this retracts the 1s at (1, 0) and (1, 1); (1, 2) still touches 1 and 2
    assert len(before) == 8
    assert own_facts(session) == [fact for fact in before if fact[1] != 0]


def test_a_fact_declared_outright_stays_and_a_retracted_one_takes_its_dependents():
    class Mine(Logical):
        @Rule(MinefieldVariables(), salience=-1)
        def keep(self):
            self.declare(Near(0))

        @Rule(AS.near << Near(3), MineSquare(id=0, status=-2))
        def drop(self, near):
            self.retract(near)

    session = Session(case(1), rules=Mine)
    own_facts(session)
    session.flag(0, 0)
    assert [fact[1] for fact in own_facts(session)] == [0, 1, 2, 0, 1, 2]


def test_explain_shows_the_chain_behind_a_move_and_folds_the_rest(run):
    out = run("solve", "--explain", case_path(7)).out
    heads = re.findall(r"^\d+\. ([\w-]+)", out, re.MULTILINE)
    assert heads[:3] == ["chain-start", "chain-link", "chain-safe"]
    out = run("solve", "--explain", case_path(6)).out
    assert re.findall(r"^\d+\. ([\w-]+)", out, re.MULTILINE)[0] == "combinations"
    assert re.search(r"Folded away: \d+ derivations that led to no move", out)
