"""The indexed matcher against experta's own Rete, on rules that are not ours."""

from collections import Counter
from random import Random

import pytest

from rules import AND, EXISTS, FORALL, NOT, OR, OVERLAP, TEST, Fact, L, P, Rule, W

# isort: split
from experta import Field, KnowledgeEngine
from experta.matchers import ReteMatcher

from agent import Session, solve
from agent.engine.experta.matcher import IndexedMatcher, StockMatcher, dormant
from agent.engine.experta.strategy import OrderedStrategy
from tests.support.fields import case, small_field


class Cat(Fact):
    pass


class Dog(Fact):
    size = Field(int, default=1)


class Puppy(Dog):
    pass


def odd(value):
    return value % 2


def random_pattern(random, bound, binding=True):
    slots, fresh = {}, set()
    for slot in random.sample(["age", "size"], random.randint(0, 2)):
        name, value = random.choice("xyz"), random.randrange(3)
        choices = [value, ~L(value), P(odd), W(), L(value) | L(0), ~(L(value) & P(odd))]
        choices += [W(name), W(name), W(name), W(name), P(odd, name), W(name) & ~L(value)]
        choices += [~W(name)] * 3 if name in bound and name not in fresh else []
        index = random.randrange(len(choices))
        # With ~x twice in one pattern, Rete keeps one of the two, and which one varies.
        if index >= 6 and any(term == ~W(name) for term in slots.values()):
            continue
        slots[slot] = choices[index]
        fresh |= {name} if 6 <= index < 12 else set()
    if binding and random.random() < 0.3:
        name = random.choice("uv")
        slots["toys"] = W(name)
        fresh.add(name)
    pattern = random.choice([Cat, Dog])(**slots)
    if random.random() < 0.4:
        pattern = f"fact{random.randrange(1000)}" << pattern
    bound |= fresh if binding else set()
    return pattern


def random_test(random, bound):
    if {"u", "v"} <= bound and random.random() < 0.8:
        return OVERLAP("u", "v")
    names = sorted(bound & set("xyz"))
    names = random.sample(names, min(len(names), random.randint(1, 2)))
    return TEST(eval(f"lambda {', '.join(names)}: ({' + '.join([*names, '1'])}) % 3"))


def random_rule(random):
    bound, conditions = set(), []
    for _ in range(random.randint(1, 4)):
        kind = random.choice(["fact"] * 8 + ["not", "not", "or", "exists", "test", "test", "rare"])
        if kind == "not":
            conditions.append(NOT(random_pattern(random, set(bound), binding=False)))
        elif kind == "or":
            ways = [random_pattern(random, set(bound), binding=False) for _ in range(3)]
            conditions.append(
                OR(ways[0], AND(ways[1], NOT(ways[2])) if odd(len(bound)) else ways[1])
            )
        elif kind == "exists":
            conditions.append(EXISTS(random_pattern(random, set(), binding=False)))
        elif kind == "test" and conditions:
            conditions.append(random_test(random, bound))
        elif kind == "rare" and random.random() < 0.3:
            conditions.append(FORALL(Cat(age=W("all")), Dog(age=W("all"))))
        else:
            conditions.append(random_pattern(random, bound))
    if {"u", "v"} <= bound:
        conditions.append(OVERLAP("u", "v"))
    return conditions


def engine_class(seed):
    random, members = Random(seed), {}
    for name in ("one", "two", "three"):

        def action(self, _name=name, **bindings):
            self.fired.append((_name, describe(bindings)))

        action.__name__ = name
        members[name] = Rule(*random_rule(random), salience=random.randrange(3))(action)
    return type("Engine", (KnowledgeEngine,), members)


def start(base, matcher, **members):
    engine = type("Started", (base,), {"__matcher__": matcher, "fired": [], **members})()
    engine.reset()
    return engine


def describe(bindings):
    named = {k: v for k, v in bindings.items() if not k.startswith("__")}
    return tuple(sorted((k, str(v)) for k, v in named.items()))


def change(engine, random):
    """One action's worth: some facts go, and then some come."""
    engine.running = True
    for number in [n for n in list(engine.facts)[1:] if random.random() < 0.2]:
        engine.retract(number)
    for _ in range(random.randint(0, 3)):
        slots = {slot: random.randrange(3) for slot in ("age", "size") if random.random() < 0.9}
        toys = tuple(random.sample(range(5), random.randint(0, 2)))
        engine.declare(random.choice([Cat, Cat, Dog, Dog, Puppy])(toys=toys, **slots))
    engine.running = False


def identity(activation):
    facts = frozenset(fact.__factid__ for fact in activation.facts)
    return activation.rule.__name__, facts, describe(activation.context)


class Tally(OrderedStrategy):
    """Counts activations in and out, and needs no key on them."""

    def __init__(self):
        self.live = Counter()

    def _update_agenda(self, agenda, added, removed):
        self.live.update(map(identity, added))
        self.live.subtract(map(identity, removed))


@pytest.mark.parametrize("block", range(5))
def test_random_rules_get_the_activations_of_untouched_rete(block):
    seen = indexed = 0
    for seed in range(block * 60, block * 60 + 60):
        base, histories = engine_class(seed), []
        for matcher in (ReteMatcher, IndexedMatcher):
            engine, random, history = start(base, matcher, __strategy__=Tally), Random(seed), []
            for _ in range(10):
                change(engine, random)
                engine.strategy.update_agenda(engine.agenda, *engine.get_activations())
                engine.strategy.live.update(
                    map(identity, getattr(engine.matcher, "catch_up", list)())
                )
                history.append({key: n for key, n in engine.strategy.live.items() if n})
            histories.append(history)
        assert histories[0] == histories[1], seed
        seen += len(history[-1])
        indexed += engine.matcher._stock is None
    assert seen > 200 and 30 < indexed < 60


def firing_orders(base, seed, changes, most_fired):
    """What fires under Rete and under the indexed matcher, with a few firings after each change."""
    orders = []
    for matcher in (StockMatcher, IndexedMatcher):
        engine, random = start(base, matcher, __strategy__=OrderedStrategy), Random(seed)
        for _ in range(changes):
            change(engine, random)
            engine.run(random.randint(1, most_fired))
        orders.append(engine.fired)
    return orders


@pytest.mark.parametrize("block", range(5))
def test_random_rules_fire_in_the_same_order_though_matching_is_put_off(block):
    fired = 0
    for seed in range(1000 + block * 60, 1060 + block * 60):
        orders = firing_orders(engine_class(seed), seed, changes=12, most_fired=4)
        assert orders[0] == orders[1], seed
        fired += len(orders[1])
    assert fired > 500


def test_the_built_in_rules_are_all_indexed_and_play_the_same_on_both():
    assert Session(case(1)).engine.knowledge.matcher._stock is None
    for minefield in [case("beginner-3"), *map(small_field, range(40))]:
        ours, stock = (Session(minefield, matcher=name) for name in ("indexed", "stock"))
        while not ours.outcome and ours.agenda():
            assert ours.agenda() == stock.agenda()
            assert ours.step() == stock.step()
        assert solve(minefield).moves == solve(minefield, matcher="stock").moves


@pytest.mark.parametrize("matcher", [IndexedMatcher, StockMatcher])
def test_a_test_does_not_fail_before_the_one_that_guards_it(matcher):
    class Guarded(KnowledgeEngine):
        @Rule(Cat(age=W("x")), Dog(age=W("y")), TEST(lambda x, y: x * y), TEST(lambda x: 6 / x > 2))
        def divides(self, x):
            self.fired.append(x)
            self.retract(self.declare(Puppy()))  # stock Rete alone fails on this

    engine = start(Guarded, matcher, __strategy__=OrderedStrategy)
    engine.declare(Cat(age=0), Cat(age=2), Cat(age=3), Dog(age=1))
    engine.run()
    assert engine.fired == [2]


@pytest.mark.parametrize("gated", [False, True])
def test_a_rule_with_many_ors_fires_as_under_rete(gated):
    ages = L(0) | L(1) | L(2) | L(7) | L(8)

    class Many(KnowledgeEngine):
        @Rule(
            "cat" << Cat(age=ages, size=W("x")),
            OR("dog" << Dog(age=ages, size=W("x")), "dog" << Puppy(age=W("x"))),
            *[NOT(Puppy(size=W("x")))] * gated,
        )
        def many(self, cat, dog):
            self.fired.append((cat.__factid__, dog.__factid__))

        @Rule(Dog(age=W("x")))
        def few(self, x):
            self.fired.append(x)

    for seed in range(12):
        orders = firing_orders(Many, seed, changes=20, most_fired=3)
        assert orders[0] == orders[1] and any(type(each) is tuple for each in orders[0]), seed


def test_building_a_rule_with_many_ors_writes_no_join(monkeypatch):
    class Dials(KnowledgeEngine):
        @Rule(*[Fact(dial=n, at=L(0) | L(1) | L(2)) for n in range(3)])
        def ready(self):
            self.fired.append("ready")

    compiled, compile_joins = [], dormant.compile_joins
    monkeypatch.setattr(
        dormant, "compile_joins", lambda *given: compiled.extend(given[0]) or compile_joins(*given)
    )
    engine = start(Dials, IndexedMatcher)
    engine.declare(Fact(dial=0, at=2), Fact(dial=1, at=0))
    assert not compiled
    engine.declare(Fact(dial=2, at=1))
    engine.run()
    assert len(compiled) == 1 and engine.fired == ["ready"]


def test_joins_stop_at_the_newest_fact_that_has_a_match():
    tried = []

    class Pairs(KnowledgeEngine):
        @Rule(Cat(W("x")), Dog(W("y")), TEST(lambda x, y: tried.append((x, y)) or True))
        def pair(self, x, y):
            self.fired.append((x, y))

    engine = start(Pairs, IndexedMatcher, __strategy__=OrderedStrategy)
    engine.declare(Cat(0), Dog(0), Dog(1), Dog(2))
    engine.run(1)
    assert tried == engine.fired == [(0, 2)]
    engine.run()
    assert tried == engine.fired == [(0, 2), (0, 1), (0, 0)]
