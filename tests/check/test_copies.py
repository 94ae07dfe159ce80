"""The files are compared without being run. A model wrote all the solutions and the copies."""

import re
from inspect import getsource
from pathlib import Path

import pytest

from agent.check import SKELETONS
from agent.check.copies import TUTORIAL, find_copies
from agent.check.submissions import Submission, SubmittedFile
from rules import TECHNIQUES
from tests.check.students import JESS_HELPERS, PYTHON_HELPERS, python
from tests.support.fields import CLP, ROOT

_, *PIECES = re.split(r"==> (.*)\n", Path(__file__).with_name("solutions.txt").read_text())
WRITTEN = {
    name: python(PYTHON_HELPERS, text) if name.endswith(".py") else JESS_HELPERS + text
    for name, text in zip(PIECES[::2], PIECES[1::2])
}
HONEST = {name: text for name, text in WRITTEN.items() if not name.startswith("copy-of-")}


def disguised(jess):
    """New names, no comments, and the rules in the opposite order."""
    text = re.sub(r';.*|"[^"]*"', "", jess)
    text = re.sub(r"\?([a-z])", r"?my-\1", text).replace("(defrule ", "(defrule my-")
    first, *rules = text.split("(defrule")
    return "(defrule".join([first, *reversed(rules)])


def retyped(source):
    return re.sub(r"\bb\b", "other", re.sub(r"\ba\b", "this", source)).replace("def ", "def my_")


SOME_SHIPPED = (TECHNIQUES[name] for name in ("mine-count", "intersection", "subset"))
COPIES = {name: text for name, text in WRITTEN.items() if name not in HONEST} | {
    "copy-of-links.clp": disguised(HONEST["links.clp"]),
    "copy-of-shipped.clp": JESS_HELPERS + disguised(CLP.read_text()),
    "copy-of-shipped.py": retyped("".join(map(getsource, SOME_SHIPPED))),
    "copy-of-tutorial.clp": JESS_HELPERS + disguised((TUTORIAL / "mine.clp.txt").read_text()),
}


def alike(files):
    submissions = [Submission(n, n, (SubmittedFile(n, n, text),)) for n, text in files.items()]
    return {name: found for name, found in zip(files, find_copies(submissions)) if found}


def test_every_copy_is_reported_and_no_honest_work():
    assert (len(HONEST), len(COPIES)) == (22, 10)
    expected = {}
    for copy in COPIES:
        source = copy.removeprefix("copy-of-")
        expected |= (
            {copy: [source], source: [copy]} if source in HONEST else {copy: [Path(source).stem]}
        )
    found = alike(HONEST | COPIES)
    assert {name: [each.to for each in found[name]] for name in found} == expected


@pytest.mark.parametrize("name", ["equations.clp", "masks.py"])
def test_a_copy_is_found_in_a_class_of_two_and_when_a_dozen_share_it(name):
    copy = COPIES[f"copy-of-{name}"]
    assert len(alike({name: HONEST[name], f"b-{name}": copy})) == 2
    found = alike(HONEST | {f"{n}-{name}": copy for n in range(12)})
    assert len(found) == 13 and len(found[name]) == 12


def test_matching_rules_are_shown_side_by_side():
    (likeness,) = alike({"a.py": HONEST["masks.py"], "b.py": COPIES["copy-of-masks.py"]})["a.py"]
    names = [[re.findall(r"def (\w+)", text) for text in pair] for pair in likeness.side_by_side]
    assert [["both"], ["compare"]] in names and names[-1] == [[], ["unused"]]


def test_what_was_handed_out_links_no_two_students():
    skeleton, batch = (SKELETONS / "minesweeper.clp").read_text(), '(batch "rules/minesweeper.clp")'
    files = {"a.clp": skeleton, "b.clp": skeleton, "c.clp": batch, "d.clp": batch, "e.py": "def ("}
    assert not alike(files)
    found = alike(dict.fromkeys(["a.clp", "b.clp"], COPIES["copy-of-tutorial.clp"]))
    assert [[each.to for each in found[name]] for name in found] == [["tutorial"]] * 2


@pytest.mark.parametrize("name", ["mine.clp", "mine.py"])
def test_the_package_has_the_rules_of_the_tutorial(name):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    blocks = re.findall(rf"^```\w+ {name}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert (TUTORIAL / f"{name}.txt").read_text() == "".join(blocks)
