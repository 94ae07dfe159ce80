"""The quick ways to build, declare and retract a fact do what experta's own do."""

import pickle
from random import Random

import pytest

from agent import Session
from agent.engine.experta import compat
from rules import AS, Agent, Fact, L, MineSquare, Rule, number
from tests.support.fields import case

# isort: split
from experta import Field, KnowledgeEngine

VALUES = [0, 1, True, 2.5, "a", None, (1, 2), [1, 2], {8, 0}, frozenset([8, 0]), {"k": [1]}]
VALUES += [frozenset([(1, 2), frozenset([3])]), L(1), bytearray()]


class Typed(Fact):
    a = Field(int, mandatory=True)
    b = Field(set)
    c = Field(lambda value: value != 1, default=7)


class Listed(Fact):
    b = Field(list)


class Doubling(Fact):
    def __setitem__(self, key, value):
        super().__setitem__(key, (value, value) if type(value) is int else value)


class Refusing(Fact):
    def validate(self):
        if self.get("a") == 1:
            raise ValueError("not 1")


def random_arguments(random):
    names = random.sample(["a", "a", "a", "b", "b", "c", "d__e", "__x__"], random.randint(0, 2))
    values = VALUES[: random.choice([2, len(VALUES)])]
    positional = random.choices(values, k=random.random() < 0.2)
    return positional, {name: random.choice(values) for name in names}


def outcome(function, *arguments, **named):
    try:
        return repr(function(*arguments, **named))
    except Exception as error:
        return type(error), str(error)


@pytest.mark.parametrize("template", [Fact, Typed, Doubling, MineSquare])
def test_a_fact_is_built_as_experta_builds_it(template):
    def build(init, values, slots):
        init(fact := template.__new__(template), *values, **slots)
        return list(fact.items()), outcome(fact.__getitem__, "c")

    random = Random(0)
    for arguments in [((), {"__factid__": 1, "a": 1}), *map(random_arguments, [random] * 200)]:
        ours = outcome(build, Fact.__init__, *arguments)
        assert ours == outcome(build, compat._stock_init, *arguments)


def test_the_number_of_stock_freezers_is_right():
    assert len(compat.freeze.registry) == compat._STOCK_FREEZERS


@pytest.mark.parametrize("duplication", [False, True])
def test_an_action_declares_and_retracts_as_in_experta(duplication):
    ours, stock = Session(case(1), rules=Agent).engine.knowledge, KnowledgeEngine()
    stock.reset()
    stock.facts.last_index = first = ours.facts.last_index
    histories = []
    for engine in (ours, stock):
        engine.running, random, history = True, Random(1), []
        for step in range(1500):
            engine.facts.duplication = duplication and step % 300 < 100
            template = random.choice([Fact, Typed, Listed, Doubling, Refusing])
            values, slots = random_arguments(random)
            history.append(outcome(lambda: engine.declare(template(*values, **slots))))  # noqa: B023
            history.append(outcome(engine.retract, random.randint(first, engine.facts.last_index)))
        histories.append((history, [each for each in engine.facts.items() if each[0] >= first]))
    assert histories[0] == histories[1] and len(histories[0][1]) > 20


def test_a_firing_keeps_its_derived_facts_when_pickled_before_they_are_read():
    class Mine(Agent):
        @Rule(AS.a << number())
        def note(self, a):
            self.retract(self.declare(Fact("gone")))
            self.declare_logical(Fact(a["id"], cells=a.unknowns))

    session = Session(case(1), rules=Mine)
    copy = pickle.loads(pickle.dumps(firing := session.step()))
    session.flag(0, 3)
    session.facts()
    ((_, template, slots, (clue,)),) = firing.derived
    assert (template, slots, clue.unknowns) == ("Fact", {"0": 7, "cells": (2, 3)}, (2, 3))
    assert copy.derived == firing.derived
