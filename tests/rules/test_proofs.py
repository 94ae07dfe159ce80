"""Every proof is held against a checker that sees only its JSON."""

import json
from random import Random
from statistics import median

import pytest

from agent import Minefield, Position, Session, analyse, solve
from agent.game.minefield import PRESETS, deal, mine_counts
from agent.proofs import prover
from rules import AS, MATCH, TEST, Agent, BuiltinRules, Fact, Group, Remaining, Rule, number
from tests.support import brute
from tests.support.fields import CLP, case, field, small_field
from tests.support.proofs import FLAG, SAFE, Checker, as_json, check_game


def hard(moves):
    return [move for move in moves if move["rule"].startswith(("chain", "combinations"))]


def sparse_field(seed):
    """A few numbers among many unknowns, which calls for long proofs."""
    random = Random(seed)
    rows, cols = random.choice([(3, 6), (4, 5), (5, 5), (4, 7), (6, 6)])
    mines = frozenset(random.sample(range(rows * cols), rows * cols * random.randint(2, 4) // 10))
    counts = mine_counts(rows, cols, mines)
    status = [
        -4 if s in mines or not n or random.random() < 0.6 else n for s, n in enumerate(counts)
    ]
    return Minefield(Position(rows, cols, len(mines), tuple(status)), mines)


@pytest.mark.parametrize("rules", [None, CLP], ids=["python", "jess"])
def test_on_small_boards_each_move_follows_from_its_proof_alone(rules):
    seeds = range(80 if rules is None else 6)
    fields = [*map(case, range(1, 8)), *map(small_field, seeds), *map(sparse_field, seeds)]
    firsts = hard(move for minefield in fields for move in check_game(minefield, rules=rules))
    assert {move["rule"] for move in firsts} >= {"chain-safe", "combinations"}
    assert any("suppose" in step for move in firsts for step in move["proof"]["steps"])
    patterns = {move["proof"]["pattern"] for move in firsts}
    assert "chain" in patterns and (rules or "mine count" in patterns)


def test_on_expert_games_proofs_are_short():
    """`tests.benchmarks.proofs` does this for many more games."""
    deals = [deal(PRESETS["expert"], Random(seed), (3, 3), True) for seed in range(1000, 1012)]
    moves = [move for minefield in deals for move in check_game(minefield, guess=True)]
    firsts = [move["proof"] for move in hard(moves)]
    assert median(len(proof["numbers"]) for proof in firsts) <= 4
    assert median(len(proof["caption"].split()) for proof in firsts) <= 35


def test_the_reasons_of_an_analysis_each_follow_from_those_before():
    checked = 0
    for minefield in [*map(small_field, range(50)), *map(sparse_field, range(30))]:
        analysis = analyse(minefield.position)
        wholes = [analysis.reasons, *(analysis.explain(*square) for square in analysis.reasons)]
        for reasons in wholes[:1] + wholes[-2:]:
            checker = Checker(analysis.position)
            entries = json.loads(json.dumps(analysis.to_json(reasons)))["reasons"]
            for entry in entries:
                # A later pattern is named without the findings that it does not build on.
                checker.check(entry, entry["mine"], patterns=entry is entries[0])
                (square,) = checker.ids([(entry["row"], entry["col"])])
                checker.status[square] = FLAG if entry["mine"] else SAFE
                checked += 1
    assert checked > 500


def test_the_checker_refuses_a_proof_that_lacks_a_number_or_claims_too_much():
    move = as_json(solve(case(1)))["moves"][0]
    for spoil in (
        {"numbers": move["proof"]["numbers"][:1]},
        {"steps": [{**move["proof"]["steps"][0], "least": 2}]},
        {"boxes": [{**move["proof"]["boxes"][0], "most": 0}]},
        {"pattern": "1-2-1"},
    ):
        with pytest.raises(AssertionError):
            Checker(case(1).position).check({**move, "proof": move["proof"] | spoil}, False)


def test_past_its_budget_the_reason_says_so_and_the_move_is_still_made(monkeypatch):
    monkeypatch.setattr(prover, "STEPS", 20)
    result = solve(case(6))
    move = as_json(result)["moves"][0]
    assert result.outcome == "solved" and "budget" in move["why"]
    Checker(case(6).position).check(move, False)


def test_no_proof_is_looked_for_until_someone_asks(monkeypatch):
    monkeypatch.setattr("agent.game.firing.prove", lambda *_: 1 / 0)
    result = solve(case("expert-dense"))
    assert (result.outcome, result.guesses, bool(result.hardest)) == ("solved", 0, True)
    with pytest.raises(ZeroDivisionError):
        _ = result.moves


def test_a_move_names_the_unproven_flags_that_it_rests_on():
    leaned = 0
    for minefield in map(small_field, range(200)):
        session = Session(minefield)
        positions = {1: session.position}
        positions.update({firing.step + 1: session.position for firing in session.run()})
        placed, step = set(), 0
        for move in as_json(solve(minefield))["moves"]:
            position, proof = positions[move["step"]], move["proof"]
            placed, step = placed if move["step"] == step else set(), move["step"]
            flags = placed | {s for s, shown in enumerate(position.status) if shown == FLAG}
            ids = Checker(position).ids
            near = {
                s
                for n in ids(proof["numbers"])
                for s in brute.around(position.rows, position.cols, n)
            }
            if len(brute.unknowns(position.without_flags())) <= 12:
                proven = brute.certain(position.without_flags())
                used = flags if proof["total"] else flags & near
                assert ids(proof["assumes"]) == sorted(used - proven.keys())
                leaned += bool(proof["assumes"])
            if move["action"] == "flag":
                placed.update(ids([(move["row"], move["col"])]))
    assert leaned > 30


def test_a_users_rule_gets_the_numbers_it_matched_also_through_its_own_facts():
    class Lone(Fact):
        pass

    class Mine(Agent):
        @Rule(AS.a << number(), TEST(lambda a: a["id"] == 4))
        def notice(self, a):
            self.declare(Lone(2))

        @Rule(Lone(MATCH.square), AS.b << number(), TEST(lambda b: b["id"] == 5))
        def act(self, square):
            self.reveal_square(square, "I say so.")

    (move,) = as_json(solve(case(1), rules=Mine))["moves"]
    assert move["why"] == "I say so."
    assert move["proof"] == {
        "numbers": [[1, 0], [1, 1]],
        "total": False,
        "assumes": [],
        "steps": [],
        "pattern": None,
        "boxes": [],
        "caption": "",
    }


def test_a_move_that_does_not_follow_gets_no_proof():
    class Hasty(Agent):
        @Rule(AS.a << number(), TEST(lambda a: a["id"] == 5))
        def hasty(self, a):
            self.conclude_that(safe=a.unknowns[2:])

    move = as_json(solve(case(1), rules=Hasty))["moves"][0]
    assert move["why"] == "Rule hasty concludes this from the 1 at (1, 1)."
    assert move["proof"]["steps"] == []


def test_a_rule_can_read_the_odds_and_say_that_it_guesses():
    class Bold(BuiltinRules):
        @Rule(Remaining(), salience=-600)
        def bold(self):
            odds = self.mine_odds()
            assert odds == {0: 0.5, 1: 0.5}
            self.conclude_that(safe=[max(odds)], certain=False)

    result = solve(field("2x2x1 mH 11"), rules=Bold)
    assert (result.outcome, result.guesses) == ("solved", 1)
    assert result.moves[0].why == "Rule bold guesses that (0, 1) is safe."


def test_a_users_group_is_used_by_the_chain_rules():
    class Told(BuiltinRules):
        @Rule(Remaining(mines=1, safe=1))
        def tip(self):
            self.declare_logical(Group(squares=[1], least=0, most=0))

    assert solve(field("2x2x1 mH 11"), rules=Told).moves[0].rule == "chain-safe"
