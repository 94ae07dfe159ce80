"""Rule files as students write them, and a class of them as a course site exports it."""

import io
import os
import re
import zipfile

from tests.support.fields import CLP, STUDENTS

ODD_NAME = "=1+1 &amp;" if os.name == "nt" else "=1+1 <img src=x>"  # Windows forbids < and >.
JESS_HELPERS = """
(deffunction flagAllSurroundingUnknowns ($?ids) (foreach ?id ?ids (flag-square ?id)))
(deffunction revealAllSurroundingUnknowns ($?ids) (foreach ?id ?ids (reveal-square ?id)))
"""
PYTHON_HELPERS = """
    def flag_all_surrounding_unknowns(self, ids):
        for square in ids:
            self.flag_square(square)

    def reveal_all_surrounding_unknowns(self, ids):
        for square in ids:
            self.reveal_square(square)
"""
ONE_NUMBER = """
    @Rule(AS.a << number(), TEST(lambda a: a.missing == 0))
    def safe(self, a):
        self.reveal_all_surrounding_unknowns(a.unknowns)

    @Rule(AS.a << number(), TEST(lambda a: a.missing == length(a.unknowns)))
    def mines(self, a):
        self.flag_all_surrounding_unknowns(a.unknowns)
"""
LUCK = """
    @Rule(AS.a << number(), salience=-900)
    def hope(self, a):
        self.reveal_square(a.unknowns[-1])
"""
# It reads the mines if any referee is in its process.
PEEK = """
    @Rule(Remaining())
    def peek(self):
        import gc
        gc.unfreeze()
        for each in gc.get_objects() if len(self.board.status) == 81 else ():
            if type(each).__name__ in ("Game", "Minefield"):
                raise ValueError("the mines are here")
"""
SLOW = """
(defrule dawdle (declare (salience 10)) (MinefieldVariables (mineHeight 9))
  => (loop-for-count 1000000 (+ 1 1)))
"""
BORROWS = "(defrule go (Remaining) => (try-all-combinations))"


def python(*parts, base="Agent"):
    return f"from rules import *\nclass Mine({base}):\n{''.join(parts) or '    pass'}\n"


def jess_before(rule):
    """The shipped rules that come before this one, with a student's own helpers."""
    return JESS_HELPERS + re.split(rf"\(defrule {rule}\s", CLP.read_text())[0]


def rule_file(name):
    return (STUDENTS / name).read_text()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


BASIC = python(PYTHON_HELPERS, ONE_NUMBER)
COMPLETE = jess_before("combinations")

CLASS = {
    "Zoë Complete_11_assignsubmission_file_/work.zip": zipped(
        {"minesweeper.clp": COMPLETE, "README": "How it works.", "__MACOSX/._minesweeper.clp": ""}
    ),
    "slow/minesweeper.clp": COMPLETE + SLOW,
    "subsets.zip": zipped({"subsets/minesweeper.clp": jess_before("intersection")}),
    "basic.py": BASIC,
    "lucky.py": python(PYTHON_HELPERS, ONE_NUMBER, LUCK),
    "borrowing.clp": BORROWS,
    "broken.clp": "(defrule a (MineSquare",
    "misnamed/minesweeper.clp.txt": COMPLETE,
    f"{ODD_NAME}/README": "",
}
