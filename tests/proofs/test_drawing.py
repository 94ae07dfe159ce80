"""Captions and drawings, in a terminal and as SVG."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agent import Position, analyse, load
from agent.proofs import Drawing, prover
from agent.views.svg import proof_svg
from agent.views.terminal import draw_proof
from tests.support.fields import field
from tests.support.proofs import Checker, as_json, check_game

BOARDS = Path(__file__).parent / "boards"


def best_proof(position):
    """Return the first proof that the best move builds on, once the checker has confirmed it."""
    analysis = analyse(position)
    first = as_json(analysis)["reasons"][0]
    Checker(analysis.position).check(first, first["mine"])
    return analysis.reasons[first["row"], first["col"]].proof


def texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()) for text in found]


@pytest.mark.parametrize(
    ("name", "pattern", "words"),
    [
        ("long-chain", "chain", "Boxes c and d fill E, so its last square is safe."),
        ("long-chain-2", "box logic", "Boxes b, c and d fill E, so its last square is safe."),
        ("long-count", "mine count", "+ 1 = 13. That is all of them, so the rest is safe."),
        ("share-nothing", "mine count", "Box a holds 1, b holds 1 and c holds 1. That is all"),
        ("flags-words", "mine count", "3 mines are left. Box a holds 1 and b holds 2."),
    ],
)
def test_a_long_proof_has_a_short_caption(name, pattern, words):
    proof = best_proof(load(BOARDS / f"{name}.mine"))
    assert proof.pattern == pattern and words in proof.caption
    assert len(re.findall("[A-Za-z]+", proof.caption)) <= 50 and "cancel" not in proof.why


def test_a_later_step_that_needs_one_number_is_named_so():
    reasons = analyse(load(BOARDS / "share-nothing.mine")).reasons
    assert (reasons[2, 0].rule, reasons[0, 0].rule) == ("all-mines", "all-safe")


def test_a_proof_says_so_if_its_figures_do_not_count_an_unproven_flag():
    position = Position.from_rows(["F??", "11~"])
    reason = analyse(position).reasons[0, 2]
    assert reason.why.startswith("Ignore the unproven flag at (0, 0). ") and not reason.assumes
    assert "F" not in draw_proof(position, reason.proof).plain


def test_in_a_case_a_number_shows_what_it_needs_on_the_board():
    proof = best_proof(Position.from_rows(["~1?~", "??1?", "~1?~"]))
    assert proof.pattern == "cases"
    assert [number.label for number in Drawing.of(proof).numbers] == ["A:1", "B:1", "C:1"]


def test_a_box_reaches_beyond_a_cut_edge():
    position = Position.from_rows(["~13~", "~~~?"], cut="top")
    proof = analyse(position).reasons[1, 3].proof
    assert Drawing.of(proof).boxes[0].squares == ((-1, 1), (-1, 2))
    assert re.search(r"^-1 .*\| a   a \|", draw_proof(position, proof).plain, re.MULTILINE)
    assert "-1" in texts(proof_svg(position, proof))


def test_overlapping_boxes_differ_without_colour():
    position = load(BOARDS / "long-count.mine")
    proof = best_proof(position)
    assert "| g | ag|" in draw_proof(position, proof).plain
    assert len(set(re.findall(r'stroke-dasharray="(.*?)"', proof_svg(position, proof)))) == 2


def test_the_saved_drawing_has_every_step_and_can_be_read_back(run, write):
    path = write("wall.mine", "7x2x3\nHHHHHHH\nHH121HH\n")
    assert run("analyse", path, "--square", "0,3", "--svg", "proof.svg").status == 0
    shown = texts(Path("proof.svg").read_text(encoding="utf-8"))
    assert {"A:1", "B:2", "a: at most 1"} < set(shown)
    assert shown.index("1-2-1") < shown.index("one number")
    assert load("proof.svg").to_rows() == load(path).to_rows()


def test_a_square_with_no_proof_gets_the_odds_drawn(run, write):
    run("analyse", write("a.mine", "2x2x1\nHH\n11\n"), "--square", "0,0", "--svg", "odds.svg")
    assert "50%" in texts(Path("odds.svg").read_text(encoding="utf-8"))


def test_of_a_large_board_only_the_part_near_the_proof_is_drawn():
    position = Position.from_rows(["?1???1?" + "?" * 193] + ["?" * 200] * 49, 2)
    proof = next(iter(analyse(position).reasons.values())).proof
    assert (
        len(draw_proof(position, proof).plain) < 3000 and len(proof_svg(position, proof)) < 99_000
    )


def test_a_later_proof_is_only_of_a_square_that_its_own_numbers_force():
    assert check_game(field("6x5x11 HmMm2H Hm64m2 2MmH2m HHH23H Hm1HmM"))


def test_a_case_may_end_by_counting_the_mines_that_are_left():
    proof = best_proof(load(BOARDS / "case-and-count.mine"))
    assert "I need 9, against the total of 8 mines left" in proof.caption


def test_a_flag_that_a_count_ignores_is_not_drawn():
    position = Position.from_rows(["1?F?1?", "??????", "???11?"], 3)
    proof = analyse(position).reasons[2, 5].proof
    assert proof.caption.startswith("Ignore") and " F " not in draw_proof(position, proof).plain


def test_a_sum_is_drawn_with_a_box_for_each_number(monkeypatch):
    for plainer in ("by_chain", "by_one_case"):
        monkeypatch.setattr(prover, plainer, lambda *_: [])
    proof = best_proof(load(BOARDS / "long-chain-2.mine"))
    assert proof.pattern == "box logic" and len(proof.boxes) == len(proof.numbers) == 5
    assert proof.caption.startswith("Start from a") and "cancels" in proof.caption
