"""Each preference decides some board, and the manual lists them in the order that is used."""

from contextlib import suppress

import pytest

from agent import BadInput
from agent.formats.text import preferences
from agent.formats.text.preferences import ORDER, STRONG, Prefer
from tests.support.fields import ROOT

CASES = {
    Prefer.NUMBERS_FIT: ("xx\n11", {}, "2x2x? HH 11"),
    Prefer.FLAGS_AND_TOTAL_FIT: ("F.\n1*", {}, "2x2x? FH 1H"),
    Prefer.GIVEN_SYMBOLS: ("Title\n-----\n*....", {"symbols": "dash=0"}, "5x2x1 HHHHH mHHHH"),
    Prefer.SHOWS_A_NUMBER: ("@@\n@.", {"mines": 1}, "2x2x3 mm mH"),
    Prefer.SAME_TOTAL: ("-1-\n-1-", {"mines": 1}, "3x2x1 H1H H1H"),
    Prefer.NO_STRAY_LINE: ("*..\n...\n\n***", {}, "3x2x1 mHH HHH"),
    Prefer.NO_LOST_ROW: ("___\n?1?\n1??", {}, "3x3x? HHH H1H 1HH"),
    Prefer.NO_RARE_MEANING: ("?-\n11", {}, "2x2x? HH 11"),
    Prefer.ZEROS_ARE_OPEN: ("?.\n??", {}, "2x2x? HH HH"),
    Prefer.ONE_SYMBOL_EACH: ("1x1\n1??", {}, "3x2x? 1F1 1HH"),
    Prefer.MINES_OR_FLAGS: ("..\nx1", {"mines": 1}, "2x2x1 HH m1"),
    Prefer.ALL_NUMBERS: (". .\n1 #", {}, "2x2x? HH 1H"),
    Prefer.ONE_STANDARD_SYMBOL: ("?1.\n?1.", {"mines": 2}, "3x2x2 H10 H10"),
    Prefer.HASH_IS_A_MINE: ("#1\n11", {}, "2x2x1 mH HH"),
    Prefer.USUAL_MEANING: ("!1\n11", {}, "2x2x? F1 11"),
    Prefer.SOMETHING_TO_SOLVE: ("F1-\n11-", {"mines": 1}, "3x2x1 F10 110"),
    Prefer.USUAL_CELLS: ("*,1,,\n1,1,,", {}, "4x2x1 mHHH HHHH"),
    Prefer.FEWEST_LEFT_OUT: ("Top\n---\n121\n???", {}, "3x3x? 000 121 HHH"),
    Prefer.STANDARD_SYMBOLS: ("F1.\n11.", {}, "3x2x? F1H 11H"),
    Prefer.FEW_MINES: ("Bo\noo", {}, "2x2x1 mH HH"),
}


@pytest.mark.parametrize("preference", Prefer, ids=lambda preference: preference.name)
def test_without_a_preference_its_board_is_misread_or_refused(preference, reads, monkeypatch):
    text, options, board = CASES[preference]
    assert reads(text, **options)[0] == board
    monkeypatch.setattr(preferences, "ORDER", [each for each in ORDER if each is not preference])
    monkeypatch.setattr(preferences, "STRONG", STRONG - {preference})
    with suppress(BadInput):
        assert reads(text, **options)[0] != board


def test_the_manual_lists_the_preferences_in_order():
    manual = (ROOT / "docs/files.md").read_text(encoding="utf-8")
    assert "\n".join(f"{n}. {each.value}" for n, each in enumerate(ORDER, start=1)) in manual
    assert f"The first {len(STRONG)} preferences are *strong*" in manual
