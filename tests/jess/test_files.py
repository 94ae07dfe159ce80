"""Whole rule files: those in `files/`, those split by `batch`, and those that chain."""

import json
from pathlib import Path

import pytest

from agent import RuleError, Session, load, new, solve
from agent.debug.lint import warnings_of
from agent.engine.clips.syntax import taken_in
from agent.engine.loader import compile_rules, load_rules, read_rules
from agent.engine.options import Options
from agent.game.firing import chains
from agent.play.solving import play_out
from tests.support.fields import CLP, case, case_path, field, small_field

FILES = Path(__file__).with_name("files")


@pytest.mark.parametrize(
    ("name", "flags", "status", "out", "err"),
    [
        ("recurse", [], 2, "", "line 1: in function f, called from rule a: the calls go too deep"),
        ("main-loop", [], 2, "", "rule loop fires for ever"),
        ("main-guess", ["--guess"], 1, "mine\n", ""),
        ("main-guess", [], 1, "file", ""),
        ("dotted", [], 1, "4 0 file", ""),
        ("query", [], 1, "()\n", ""),
        ("known-slot", [], 1, "2\n", ""),
        ("list-in-slot", [], 1, "0\n", ""),
        ("hidden-neighbours", [], 1, "square 0: ()\n", ""),
        ("hidden-neighbours", ["--course"], 1, "square 0: (1)\n", ""),
        ("no-space-arrow", [], 2, "", "cannot change the board's facts"),
        ("bare-global", [], 1, "", "did you mean ?*UNKNOWN*?"),
        ("duplicate", [], 1, "second\n", "line 2: warning: two rules share the name a"),
        ("template-typo", [], 2, "", "line 2: there is no template named Minesquare; did you"),
        ("in-function", [], 2, "", "line 2: in function f, called from rule a: Function '+'"),
    ],
)
def test_a_sample_gives_the_right_result(run, name, flags, status, out, err):
    ran = run("solve", "--rules", FILES / f"{name}.clp", *flags, case_path(1))
    assert ran.status == status and out in ran.out + ran.err and err in ran.err


@pytest.mark.parametrize("name", ["reveal-flag", "flag-open"])
def test_a_move_on_a_settled_square_does_nothing(name):
    assert solve(load(FILES / "flagged.mine"), rules=FILES / f"{name}.clp").outcome == "solved"


def test_the_slot_of_the_course_stays_out_of_dumps():
    facts = Session(case(1), rules=FILES / "known-slot.clp").facts()
    assert facts == Session(case(1), rules=CLP).facts()


def test_the_released_file_still_solves_and_gets_no_warning():
    released = Options.of(FILES / "released.clp")
    assert warnings_of(released.rules) == warnings_of(load_rules(CLP)) == []
    for number in range(1, 8):
        assert play_out(released, case(number))[0].outcome == "solved"


def test_the_shipped_file_is_sound_on_the_facts_of_the_course():
    setups = [Options.of(CLP, course=course, combinations=False) for course in (False, True)]
    for minefield in [*map(case, range(1, 8)), *map(small_field, range(60))]:
        plain, course = (play_out(setup, minefield)[0] for setup in setups)
        assert course.outcome in (plain.outcome, "solved")


def test_a_game_is_the_same_in_an_engine_that_has_played_before(write, capsys):
    text = CLP.read_text() + "(defrule a (MinefieldVariables) => (printout t (random) (gensym*)))"
    setup, seen = Options.of(write("a.clp", text), guess=True), []
    for seed in (1, 2, 1):
        firings = Session.using(setup, new(16, 16, 50, seed=seed)).run()
        seen.append(([(each.rule, each.facts) for each in firings], capsys.readouterr().out))
    assert seen[0] == seen[2] != seen[1]


OWN_FACTS = """
(deftemplate Lone (slot id) (slot seen (default no)))
(defrule notice (logical (MineSquare (id 4))) => (assert (Lone (id 2))))
(defrule confirm (logical (MineSquare (id 5))) ?lone <- (Lone (seen no))
  => (modify ?lone (seen yes)))
(defrule act (Lone (id ?id) (seen yes)) => (conclude-that ?id (list)))
"""


def test_a_move_gets_a_proof_through_the_files_own_facts(write):
    session = Session(case(1), rules=write("a.clp", OWN_FACTS))
    firings = [session.step() for _ in range(3)]
    assert [[d.slots for d in each.derived] for each in firings] == [
        [{"id": 2, "seen": "no"}],
        [{"id": 2, "seen": "yes"}],
        [],
    ]
    assert firings[2].numbers == (4, 5) and firings[2].reasons[0].steps
    assert chains(firings) == {2: [0, 1]}
    assert not any("Lone" in line for line in session.facts())


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("(assert (Group (squares 1 2) (most 1)))", "(Group (squares 1 2) (least nil) (most 1))"),
        ("(deftemplate Group (slot size)) (assert (Group (size 1)))", "(Group (size 1))"),
        ("(assert (Group 1 2))", "(Group 1 2)"),
        ("(assert (Group (+ 1 2)))", "(Group 3)"),
        ("(assert (Group))", "(Group)"),
    ],
)
def test_group_is_supplied_unless_the_file_has_its_own(write, text, fact):
    assert Session(case(1), rules=write("a.clp", text)).facts()[-1] == f"f-11 {fact}"


def test_a_rule_can_read_the_odds_guess_and_add_a_note(write):
    text = """(defrule bold (Remaining) =>
      (add-note "Odds: " (mine-odds 0) " and " (mine-odds 2) ".")
      (guess-that (rest$ (all-unknowns)) (list) "A coin toss."))"""
    firing = Session(field("2x2x1 mH 11"), rules=write("a.clp", text)).step()
    assert firing.why == "A coin toss. Odds: 0.5 and 0.0."
    assert [move.certain for move in firing.moves] == [False]
    assert firing.borrowed == ("odds",)


@pytest.mark.parametrize("call", ["(best-guess)", "(funcall best-guess)", '(eval "(best-guess)")'])
def test_borrowing_is_recorded_however_it_is_done(write, call):
    rules = write("a.clp", f"(deffunction f () {call}) (defrule a (Remaining) => (f))")
    assert Session(case(1), rules=rules).step().borrowed == ("best-guess",)


def test_a_helper_can_be_called_alone(write):
    text = "(deffunction flagAllSurroundingUnknowns (?ids) (flag-square (nth$ 2 ?ids)))"
    session = Session(case(1), rules=write("a.clp", text))
    flag, reveal = "flagAllSurroundingUnknowns", "revealAllSurroundingUnknowns"
    assert session.options.rules.defines(flag) and not session.options.rules.defines(reveal)
    assert [each.mines for each in session.engine.call_helper(flag, [0, 3]).conclusions] == [(3,)]
    assert session.engine.call_helper(reveal, [0, 3]).conclusions[0].safe == (0, 3)
    with pytest.raises(RuleError, match=r"line 1: in function flagAll.*nil"):
        session.engine.call_helper(flag, [])


@pytest.fixture
def split(write):
    write("mine/parts/rules.clp", "(require sets)\n" + CLP.read_text())
    write("mine/sets.clp", "(deffunction half (?x)\n\n (/ ?x 2))")
    return write("mine/main.clp", '(batch "parts/rules.clp") (require sets)')


def test_batch_takes_in_files_beside_the_rule_file(split):
    assert solve(case(6), rules=split).outcome == "solved"
    assert warnings_of(load_rules(split)) == []


def test_an_error_in_a_batched_file_names_that_file(split):
    split.write_text("(batch sets.clp) (defrule a (Remaining) => (half two))")
    with pytest.raises(RuleError, match=r"mine.sets.clp, line 3: in function half"):
        solve(case(1), rules=split)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(batch none.clp)", "cannot batch .*none.clp: no such file"),
        ("(batch main.clp)", "main.clp includes itself"),
        ('(batch (str-cat "a" ".clp"))', "batch needs a fixed file name"),
    ],
)
def test_a_batch_that_cannot_be_done_is_refused(split, text, message):
    split.write_text(text)
    with pytest.raises(RuleError, match=f"main.clp, line 1: .*{message}"):
        load_rules(split)


def test_the_text_that_travels_holds_the_batched_files(split):
    text = read_rules(str(split))
    assert "all-safe" in compile_rules("elsewhere/main.clp", text).descriptions
    assert read_rules(str(CLP)) == CLP.read_text()


def test_files_can_be_taken_in_from_elsewhere_than_the_disk():
    texts = {"a/b.clp": "(require c)", "a/c.clp": "(defrule r (Remaining) =>)"}
    text, paths = taken_in("none/main.clp", "(batch a/b.clp)", texts.__getitem__)
    assert paths == list(texts) and "r" in compile_rules("none/main.clp", text).descriptions


def test_a_journal_is_not_continued_after_a_batched_file_has_changed(split, run):
    command = (
        "bench",
        "--preset",
        "beginner",
        "--games",
        2,
        "--rules",
        split,
        "--out",
        "log",
        "--json",
    )
    assert json.loads(run(*command).out)["games"] == 2
    split.with_name("sets.clp").write_text("; changed")
    assert run(*command).status == 2


@pytest.mark.parametrize("call", ['(if TRUE then (load "{}"))', '(load (str-cat "{}"))'])
def test_a_load_that_only_clips_can_follow_is_left_to_it(write, call):
    more = write("more.clp", "(defrule more (MinefieldVariables) => (reveal-square 1))")
    result = solve(case(1), rules=write("a.clp", call.format(more.as_posix())))
    assert [move.rule for move in result.moves] == ["more"]
