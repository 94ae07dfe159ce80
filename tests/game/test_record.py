"""A session that wanders is held against one that went straight to the same place."""

import json
from random import Random

import pytest

from agent import Impossible, Minefield, RuleError, Session, load, new, save, solve
from agent.bundled import TESTCASES
from agent.engine.api import Engine
from agent.engine.loader import compile_rules
from agent.engine.options import Options
from agent.engine.worker import Interrupted, SubprocessRules
from agent.errors import BadInput
from agent.game.game import replay
from agent.play.saving import from_json, to_json
from agent.play.stalls import stall_cause
from rules import FLAGGED_MINE, UNKNOWN
from rules.chain import Chain
from tests.benchmarks import history
from tests.support.fields import case, field

COUNTING_PY = """from rules import *
class Seen(Fact): pass
class Mine(BuiltinRules):
    count = 0
    @Rule(MineSquare(status=2, id=MATCH.id), NOT(Seen(id=MATCH.id)), salience=-150)
    def note(self, id):
        self.count += 1
        print("noted", id)
        self.declare(Seen(id=id, count=self.count))
"""
COUNTING_CLP = (TESTCASES.parent / "rules/minesweeper.clp").read_text(encoding="utf-8")
COUNTING_CLP += """(defglobal ?*count* = 0)
(defrule note (declare (salience -150)) (MineSquare (status 2) (id ?id)) (not (seen ?id ?))
  => (bind ?*count* (+ ?*count* 1)) (printout t "noted " ?id crlf) (assert (seen ?id ?*count*)))
"""


@pytest.fixture(scope="module", params=["built-in", "python", "jess", "apart", "watched"])
def setup(request):
    if request.param == "apart":
        with SubprocessRules(("mine.py", COUNTING_PY)) as rules:
            yield Options(rules)
    elif request.param in ("python", "jess"):
        files = {"python": ("mine.py", COUNTING_PY), "jess": ("mine.clp", COUNTING_CLP)}
        yield Options(compile_rules(*files[request.param]))
    else:
        yield Options(watch=frozenset(["facts"] * (request.param == "watched")))


def straight(session):
    """It never hints or goes back, and so never replays."""
    other = Session.using(
        session.options.changed(watch=frozenset()), session.game.given, None, True
    )
    other.facts()
    for turn in session.turns:
        if turn.click:
            (other.flag if turn.click.action == "flag" else other.reveal)(*turn.click[2:])
        else:
            firing = other.try_all_combinations() if turn.aside else other.step()
            assert (firing.rule, firing.facts) == (turn.firing.rule, turn.firing.facts)
            assert (other.turns[-1].changes, other.turns[-1].printed) == (
                turn.changes,
                turn.printed,
            )
    return other


def click(session, random):
    position = session.position
    hidden = [square for square, shown in enumerate(position.status) if shown == UNKNOWN]
    square = position.grid.pair(random.choice(hidden))
    (session.flag if square in session.minefield.mine_squares else session.reveal)(*square)


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_moves_steps_hints_and_undos_repeats_exactly(setup, seed):
    random = Random(seed)
    minefield = new(8, 8, 15, seed=seed, needs="chain") if seed % 2 else new(9, 9, 22, seed=seed)
    session = Session.using(setup, minefield, listen=True)
    for _ in range(70):
        action = random.choice("sssSSShhhuuurrcakj")
        if action == "u" or session.outcome:
            session.go_to(len(session.turns) - random.choice([1, 1, 2, 5]))
        elif action == "r":
            session.go_to(len(session.turns) + random.choice([1, 3]))
        elif action in "sS":
            for _ in range(1 if action == "s" else 4):
                session.step()
        elif action == "c":
            click(session, random)
        elif action == "a" and random.random() < 0.3:
            session.try_all_combinations()
        elif action == "j" and random.random() < 0.3:
            session = from_json(json.loads(json.dumps(to_json(session))), setup, listen=True)
        elif action == "k":
            other = straight(session)
            assert (session.facts(), session.agenda()) == (other.facts(), other.agenda())
        elif action == "h" and (advice := session.advice()) and not advice.doubt:
            hint = advice.firing
            step = next((firing for firing in straight(session).run() if firing.squares), None)
            if step:
                assert (hint.step, hint.rule, hint.facts) == (step.step, step.rule, step.facts)
                assert set(step.moves) <= set(hint.moves)
            else:
                assert hint.rule == "guess"
    assert session.facts() == straight(session).facts()


def test_a_hint_through_a_chain_leaves_no_mark():
    session, other = Session(case(7)), Session(case(7))
    advice = session.advice()
    assert advice.chain and all(link.derived for link in advice.chain)
    assert (session.facts(), session.agenda()) == (other.facts(), other.agenda())
    assert list(session.run()) == list(other.run())


@pytest.mark.parametrize("seed", range(3))
def test_hints_that_are_not_followed_leave_no_mark(seed):
    random, minefield = Random(seed), new(12, 12, 36, seed=seed)
    session, other = Session(minefield), Session(minefield)
    while not session.outcome:
        session.hint()
        if not (upcoming := other.engine.upcoming()) or upcoming.salience <= Chain.salience:
            click(session, random)
            (other.flag if session.turns[-1].action == "flag" else other.reveal)(
                *session.turns[-1].click[2:]
            )
            session.hint()
        assert session.step() == other.step()
        assert session.engine.facts() == other.engine.facts()
        assert session.agenda() == other.agenda()


def test_going_back_and_following_a_hint_do_not_replay_the_game(monkeypatch):
    session, random = Session(new(16, 30, 99, seed=3, needs="intersection")), Random(0)
    for _ in range(30):
        session.step()
    monkeypatch.setattr(Options, "start", lambda *_: pytest.fail("a replay"))
    fired = session.firings
    session.go_to(20)
    assert session.hint().step == 21
    assert [session.step() for _ in range(10)] == fired[20:]
    rules = set()
    while not session.outcome:
        hint = session.hint()
        rules.add(hint.rule)
        move = random.choice(hint.moves)
        (session.flag if move.action == "flag" else session.reveal)(move.row, move.col)
    assert len(rules) > 2


@pytest.mark.parametrize("board", ["4x1x1 1mHH", "2x2x1 1m HH", "4x2x2 mHHm 1111"])
@pytest.mark.parametrize("flag", [None, (0, 1), (0, 2)])
def test_every_hint_is_a_firing_that_an_engine_made(monkeypatch, board, flag):
    made, fire = [], Engine.fire
    monkeypatch.setattr(Engine, "fire", lambda self: made.append(fire(self)) or made[-1])
    session = Session(field(board))
    if flag and session.position.grid.holds(*flag):
        session.flag(*flag)
    hint = session.hint()
    assert hint.facts and (hint.rule, hint.facts) in [(f.rule, f.facts) for f in made if f]


def test_a_click_is_recorded_as_what_it_was():
    session = Session(case(1))
    for _ in range(3):
        session.flag(0, 0)
    session.reveal(0, 2)
    session.reveal(1, 0)
    assert [turn.action for turn in session.turns] == ["flag", "unflag", "flag", "reveal", "chord"]
    assert session.turns[-1].click[2:] == (1, 0)


def test_replay_gives_the_position_before_each_turn():
    session = Session(case("beginner-2"))
    seen = [str(session.position), *(str(session.position) for _ in session.run())]
    assert [str(before) for _, before in replay(session.position, session.turns)] == seen[:-1]


def test_a_saved_lost_game_reopens_as_lost_and_can_be_taken_back(tmp_path):
    session = Session(case(1))
    session.reveal(0, 3)
    save(session.minefield, tmp_path / "lost.mine")
    again = Session(load(tmp_path / "lost.mine"))
    assert (again.outcome, again.loss.square) == ("lost", 3)
    assert solve(again.minefield).outcome == "lost"
    assert from_json(to_json(again), again.options).outcome == "lost"
    assert again.undo() and list(again.run()) and again.outcome == "solved"
    assert from_json(to_json(again), again.options).firings == again.firings


def test_other_rules_take_over_a_record_afresh():
    session = Session(case("beginner-2"))
    list(session.run())
    session.go_to(4)
    other = from_json(
        to_json(session),
        Options(compile_rules("a.py", FAULTY.format("pass").replace("mines=1", ""))),
    )
    assert other.firings == session.firings and other.redo()
    assert other.facts() == Session.using(other.options, other.minefield).facts()
    assert list(other.run()) and other.outcome == "solved"


def test_a_rule_that_is_switched_off_is_not_served_from_the_future():
    session = Session(case(1))
    first = session.step()
    session.undo()
    session.configure(session.options.changed(disabled=frozenset([first.rule])))
    assert session.hint().rule != first.rule != session.step().rule


@pytest.mark.parametrize("data", [None, {}, {"version": 1, "board": 3, "mines": []}])
def test_a_damaged_record_is_refused(data):
    with pytest.raises(BadInput, match="cannot be read"):
        from_json(data, Options())


FAULTY = """import os
from rules import *
class Mine(BuiltinRules):
    @Rule(Remaining(mines=1), salience=5)
    def faulty(self):
        {}
"""


def test_an_error_or_a_crash_keeps_the_game():
    with SubprocessRules(("a.py", FAULTY.format("os.abort()"))) as apart:
        local = compile_rules("a.py", FAULTY.format("1 / 0"))
        for rules, error in ((local, RuleError), (apart, Interrupted)):
            session = Session.using(Options(rules), case(1))
            session.flag(0, 0)
            facts = session.facts()
            with pytest.raises(error, match="line 6: in rule faulty"):
                session.step()
            assert session.facts() == facts
            session.undo()
            assert session.step().squares
        apart.stop()
        assert session.hint()


def test_a_halt_is_not_a_stall():
    session = Session.using(Options(compile_rules("a.py", FAULTY.format("self.halt()"))), case(1))
    session.flag(0, 0)
    assert [firing.rule for firing in session.run()] == ["faulty"]
    assert stall_cause(session).halted and "faulty called halt" in stall_cause(session).cause
    assert not stall_cause(Session(field("2x2x1 mH 11"))).halted


def test_a_contradiction_keeps_the_game():
    session = Session(Minefield.from_mines(1, 5, [(0, 1)], (0, 0)))
    session.flag(0, 3)
    with pytest.raises(Impossible):
        list(session.run())
    assert session.position.status[3] == FLAGGED_MINE
    session.flag(0, 3)
    assert list(session.run()) and session.outcome == "solved"


def test_the_benchmark_still_runs(capsys):
    history.main(16, 30, rounds=2)
    assert "follow_a_hint" in capsys.readouterr().out
