"""Jess's values and constructs, where CLIPS has others. The values are those of Jess 7."""

import gc

import pytest

from agent import RuleError, Session, solve
from agent.debug.lint import warnings_of
from agent.engine.loader import compile_rules
from tests.support.fields import case

VALUES = [
    ("(eq* 2 (/ 4 2))", "TRUE"),
    ("(eq* a a a)", "TRUE"),
    ('(eq* a "a")', "FALSE"),
    ("(eq* (list 1 2) (list 1 2))", "TRUE"),
    ("(eq 2 (/ 4 2))", "FALSE"),
    ("(mod (/ 10 2) 3)", "2"),
    ("(mod -7 (same 2.5))", "-1"),
    ("(nth$ (/ 4 2) (list a b c))", "b"),
    ("(subseq$ (list a b c) (same 2.0) (** 3 1))", "(b c)"),
    ("(delete$ (list a b c) 1.0 2.0)", "(c)"),
    ("(insert$ (list a) (/ 2 2) b)", "(b a)"),
    ("(replace$ (list a b) 2.0 2.0 c)", "(a c)"),
    ('(sub-string (/ 2 1) 3.0 "abcd")', "bc"),
    ("(evenp (/ 4 2))", "TRUE"),
    ("(intersection$ (list 1 2 3) (list 3 2))", "(3 2)"),
    ("(intersection$ (list 3) (list 3 3.0 1 3))", "(3 3)"),
    ("(intersection$ (list 1 2 3) (union$ (list 3) (list 2)))", "(3 2)"),
    ("(complement$ (list 1) (list 3 3 1))", "(3 3)"),
    ('(complement$ (list a) (list a "a" a))', '("a")'),
    ("(complement$ (list) (list))", "()"),
    ("(member$ (list 1 2) (list 1 2 3))", "FALSE"),
    ("(member$ (same 2) (list 1 2 3))", "2"),
    ("(progn (foreach ?x (list 1 2 3)) ?x)", "3"),
    ("(progn (bind ?x 9) (foreach ?x (list)) ?x)", "9"),
    ("(foreach ?x (list 1 2) (bind ?x (* ?x 5)) (+ ?x ?x-index))", "12"),
    ("(foreach ?x (list 1) (foreach ?x (list 7 8)) ?x)", "8"),
    (
        "(progn (for (bind ?i 0) (< ?i 9) (++ ?i) (if (> ?i 2) then (break))) ?i)",
        "3",
    ),
    ("(eq (nothing) nil)", "TRUE"),
    ("(eq (empty) nil)", "TRUE"),
    ('(printout t "")', "nil"),
    ("(= 1 nil)", "FALSE"),
    ("(<> 1 nil)", "TRUE"),
    ("(= (same 2) 2.0 2)", "TRUE"),
    ("(= a a)", "TRUE"),
    ("(<> (same 1) 2 1)", "FALSE"),
    ("(and (same x))", "TRUE"),
    ("(or FALSE)", "FALSE"),
    ("(+ 4)", "4"),
    ('(str-cat "ids " (list 1 2) "." 3)', "ids 1 2.3"),
    ("(sym-cat a (same (list)))", "a"),
    ("(list (listp (list)) (listp 1))", "(TRUE FALSE)"),
    ("(fact-slot-value (assert (box)) items)", "(1 2)"),
    ("(list (fact-addressp (assert (a 1))) (assert (a 1)))", "(TRUE FALSE)"),
    ("(fact-slot-value (fact-id 3) id)", "1"),
    ("(retract (assert (a 1)))", "TRUE"),
    ("(list (round -2.5) (round 2.5) (round -2.6) (round -2.4) (round 7))", "(-2 3 -3 -2 7)"),
    ('(list (str-compare "a" "d") (str-compare abc a) (str-compare a a))', "(-3 2 0)"),
    (
        "(progn (bind ?n 0) (loop-for-count 999 (bind ?n (max ?n (random)))) (< 60000 ?n 65536))",
        "TRUE",
    ),
    ("(+ (long 2.5) 10L)", "12"),
    ("(apply complement$ (list 1) (list 3 3 1))", "(3 3)"),
    ('(eval "(mod (/ 10 2) 3)")', "2"),
    ('(progn (build "(deffunction g () (list 1))") (eval "(g)"))', "(1)"),
    # CLIPS's own, which look like calls on Java objects.
    ("(progn (bind ?n 3) (loop-for-count (?i ?n) do (bind ?m ?i)) ?m)", "3"),
    ("(progn$ (?x (list 1 2)) ?x)", "2"),
    ("(length$ (find-all-facts ((?f box)) TRUE))", "0"),
    ("(switch 2 (case 1 then a) (case 2 then (list b)) (default c))", "(b)"),
    ("(sort > (list 3 1 2))", "(1 2 3)"),
    ("(fact-slot-value (assert (box (new 1))) new)", "1"),
    ("(fact-relation (assert (call a.b)))", "call"),
]
HELPERS = """
(deftemplate box (multislot items (default (list 1 2))) (slot new))
(deffunction same (?x) ?x)
(deffunction nothing () (return))
(deffunction empty ())
"""


@pytest.mark.parametrize(("expression", "value"), VALUES)
def test_an_expression_has_the_value_that_jess_gives(prints, expression, value):
    assert prints(f"{HELPERS}(defrule a (Remaining) => (printout t {expression}))") == value


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ('(printout WSTDOUT a) (bind ?r WSTDOUT) (format WSTDOUT "%d" 1)', "a1"),
        ("(defrule a (unique (MineSquare (id 4) (row ?r))) => (printout t ?r))", "1"),
        ("(deffacts f (unique 1)) (defrule a (unique ?x) => (printout t ?x))", "1"),
        ("(defrule a (declare (node-index-hash 13)) (Remaining) => (printout t a))", "a"),
        ("(defrule a (Remaining) => (printout t ?*late*)) (defglobal ?*late* = 5)", "5"),
        ("(defglobal ?*MAIN::g* = 1) (defrule a (MAIN::Remaining) => (printout t ?*g*))", "1"),
        (
            "(deffunction main () (reset) (run)) (main) (defrule a (Remaining) => (printout t a))",
            "a",
        ),
        (
            "(deftemplate t (slot x)) (assert (t (x 3))) (defrule a (t (x $?x)) => (print ?x))",
            "3",
        ),
        (
            "(deftemplate p (declare (ordered TRUE))) (assert (p 1))"
            "(defrule a (p ?x) => (printout t ?x))",
            "1",
        ),
        (
            """(deftemplate a (slot x (default 1))) (deftemplate b extends a (slot y))
            (deftemplate c extends b "its child") (assert (c (y 2)))
            (defrule r ?f <- (a (x ?x)) => (printout t ?x ?f.y) (retract ?f))""",
            "12",
        ),
        (
            """(defglobal ?*top* = 99999)
            (defrule a (declare (salience 20000)) => (printout t a))
            (defrule b (declare (salience ?*top*)) => (printout t b))
            (defrule c (declare (salience -50000)) => (printout t c))
            (defrule d => (printout t d))""",
            "badc",
        ),
        (
            """(deffunction add-note (?x) (printout t own)) (deffunction str-cat (?x) 1)
            (defrule a (Remaining) => (add-note 1) (funcall add-note 1) (reveal-square 2 a b))""",
            "ownownownown",
        ),
    ],
)
def test_a_file_runs_as_in_jess(prints, text, printed):
    assert prints(text) == printed


def test_the_agenda_shows_a_salience_as_it_is_written(write):
    rules = write("a.clp", "(defrule a (declare (salience 20000)) (Remaining) =>)")
    assert Session(case(1), rules=rules, guess=True).agenda() == [
        "20000  a: f-10",
        "-10000 guess: f-10",
    ]


@pytest.mark.parametrize("router", ["stderr", "WSTDERR", "(sym-cat std err)"])
def test_printing_to_standard_error_does_not_end_the_game(write, capfd, router):
    rules = write("a.clp", f"(defrule a (MinefieldVariables) => (printout {router} hi))")
    assert solve(case(1), rules=rules).outcome == "stalled"
    assert capfd.readouterr() == ("", "hi")


def acting(action):
    return f"(defrule a ?f <- (Remaining) => {action})"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(deftemplate t (declare (slot-specific TRUE)))", "not support Jess's slot-specific"),
        ("(deftemplate t (declare (backchain-reactive TRUE)))", "Jess's backchain-reactive"),
        ("(deftemplate t (declare (from-class Foo)))", "Java classes"),
        ("(deftemplate t extends MineSquare)", "not support a template that extends MineSquare"),
        ("(deftemplate t extends t)", "t extends t, which is not defined above"),
        ("(defrule a (name /a.*/) =>)", "not support Jess's /regex/"),
        ("(defrule a (MineSquare (id ?i&/1 2/)) =>)", "not support Jess's /regex/"),
        ("(defrule a (declare (no-loop TRUE)) =>)", "not support Jess's no-loop"),
        ("(defrule a ?c <- (accumulate 1 2 3 (b)) =>)", "not support Jess's accumulate"),
        ("(defrule a ?f <- (MineSquare (id ?f.col)) =>)", r"\?f.col inside the pattern that binds"),
        ("(defclass A (is-a USER))", "not support CLIPS's defclass$"),
        (acting("(try (+ 1 1) catch 0)"), "not support Jess's try"),
        (acting("(store a 1)"), "not support Jess's store$"),
        (acting("(map f (list))"), "not support Jess's map$"),
        (acting("(batch a.clp)"), "put it at the top level"),
        (acting("(reset)"), "a rule cannot reset the engine"),
        (acting("(= (list 1) (list 1))"), "use eq or neq"),
        (acting("(fact-id 99)"), "there is no fact f-99"),
        (acting("(reveal-square ?f)"), "<Fact-10> is a fact, not a square id"),
        (acting("(reveal-square 1.5)"), "1.5 is not a square id"),
        (acting("(complement$ (list) (progn 3))"), r"'complement\$' expected an argument"),
        ("(reveal-square 1)", "only a rule's actions"),
        ("(defrule a (Remaining) (test (flag-square 0)) =>)", "in rule a: only a rule's actions"),
        # No way round leads to the board's facts.
        (acting("(bind ?g ?f) (retract ?g)"), "follow the board"),
        (acting("(retract 3)"), "follow the board"),
        (acting("(retract *)"), "follow the board"),
        (acting("(funcall retract ?f)"), "follow the board"),
        (acting('(assert-string "(Remaining (mines 0))")'), "follow the board"),
        (acting("(do-for-fact ((?s MineSquare)) TRUE (modify ?s (id 1)))"), "follow the board"),
        (acting("(duplicate (fact-id 3) (id 9))"), "follow the board"),
        ("(deffunction f () (assert (Remaining)))", "follow the board"),
        ("(assert (MineSquare (id 99)))", "follow the board"),
        # A slip gets a suggestion.
        ("(defrule a (MineSquare (status > 0)) =>)", "a slot takes one value"),
        ("(defrule a (MineSquare (status ?n&(> ?n 0))) =>)", r"as in \(status \?n&:"),
        ("(defglobal ?*x* 3)", r"write it as \(defglobal"),
        (acting("(if (> 1 0) (halt))"), r"\(if \(condition\) then"),
        ("(defrule a (Remaining) (test 1 2) =>)", "write a call as"),
        ("(defrule a (Group (squares $?s)) => (+ 1 ?s))", r"\?s has the wrong type for argument 2"),
        (acting("(+ 1 ?zzz)"), r"\?zzz has no value here; bind it"),
        ("(defrul a (Remaining) =>)", "did you mean defrule"),
        ("(defrule a (declare (salence 1)) =>)", "did you mean salience"),
        ("(defrule a (declare salience 1) =>)", r"write it as \(declare \(salience"),
        ("(defrule a (Remaining) (tset (> 1 0)) =>)", "did you mean test"),
        ("(deftemplate t (solt x))", "did you mean slot"),
        ("(deftemplate pair (slot x))" + acting("(assert (piar (x 1)))"), "did you mean pair"),
        ("(deftemplate pair (slot size))" + acting("(assert (pair (sise 1)))"), "mean size"),
        ("(defrule a (Group (sqares ?s)) =>)", "did you mean squares"),
        (acting("(reveal_square 1)"), "did you mean reveal-square"),
        (acting("(bind ?flags 1) (+ 1 ?flag)"), r"did you mean \?flags"),
        (acting("(+ 1 ?*UNKOWN*)"), r"did you mean \?\*UNKNOWN\*"),
        (acting("(set-break aa)"), "there is no rule named aa"),
    ],
)
def test_what_cannot_run_is_refused_by_name(write, capfd, text, message):
    with pytest.raises(RuleError, match=f"a.clp, line 2: .*{message}"):
        solve(case(1), rules=write("a.clp", f"\n{text}"))
    gc.collect()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("(defrule a (MineSquare\n (status ?UNKNOWN)) =>)", 2, "did you mean ?*UNKNOWN*?"),
        ("(defrule a (MineSquare\n (status ~FLAGGED)) =>)", 2, "did you mean ?*FLAGGED_MINE*?"),
        ("(defrule a (MineSquare\n (status -1)) =>)", 2, "no square has the status -1"),
        ("(defrule a (MineSquare\n (id n)) =>)", 2, "did you mean ?n?"),
        ('(defrule a (MineSquare\n (row "1")) =>)', 2, "row is a whole number"),
        ("(defrule a (MineSquare (status ?s))\n (test (eq ?s UNKNOWN)) =>)", 2, "?*UNKNOWN*"),
        ("(defrule a (Remaining)\n (Minesquare) =>)", 2, "did you mean MineSquare?"),
        ("(defrule a\n (salience 1) (Remaining) =>)", 2, "(declare (salience ...))"),
        ("(defrule a (Remaining (mines ?m))\n (> ?m 1) =>)", 2, "(test (> ...))"),
        ("(assert (phase 1))(defrule a (Remaining)\n (phaze 1) =>)", 2, "did you mean phase?"),
        ("\n(defrule a => (printout t hi))", 2, "no rule uses the board's templates"),
        (acting("(if 1 then (+ 1 1)\n esle (+ 2 2))"), 2, "did you mean else?"),
        (acting("\nreveal-square 1"), 2, "put the call in ( )"),
        (acting("(printout t\n clrf)"), 2, "did you mean crlf?"),
        ("(deffunction f () 1)\n(deffunction f () 2)", 2, "two functions share the name f"),
        (acting("") + acting("(+ 1 1)"), 1, "two rules share the name a"),
        ("\n(deffunction flagAllSurroundingUnknowns ($?ids))", 2, "is empty"),
    ],
)
def test_a_likely_mistake_is_warned_of_at_its_line(text, line, words):
    (warning,) = warnings_of(compile_rules("a.clp", text))
    assert f"a.clp, line {line}: warning: " in str(warning) and words in str(warning)


def test_a_word_of_the_files_own_is_no_mistake():
    text = """(deffacts f (state UNKNOWN))
    (defrule a (Remaining) (state ?s) (test (eq ?s UNKNOWN)) => (if ?s then yes else no))"""
    assert warnings_of(compile_rules("a.clp", text)) == []
