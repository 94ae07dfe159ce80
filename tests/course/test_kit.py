"""What `kit` writes. `test_round_trip.py` uses a kit as a class would."""

import re
import shlex
import shutil
from pathlib import Path
from random import Random

import pytest

import agent
from agent.cli import build_parser, main
from agent.course.fields import CONCEPTS, concept_fields
from tests.support.fields import ROOT


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert main(["kit", str(folder), "--language", "py", "--seed", "5"]) == 0
    return folder


def fields(folder, pattern="*"):
    return [agent.load(path) for path in sorted(folder.glob(pattern))]


@pytest.mark.parametrize("concept", CONCEPTS, ids=lambda concept: concept.name)
def test_each_concept_has_fields_that_need_it(kit, concept):
    exam = fields(kit / "teacher/exam", f"{concept.name}-*")
    practice = fields(kit / "student/puzzles", f"{concept.name}-*")
    (case,) = fields(kit / "student/testcases", f"{concept.name}.mine")
    assert (len(exam), len(practice)) == (3, 2) and not {*exam} & {*practice}
    for field in (*exam, *practice):
        result = agent.solve(field)
        assert result.outcome == "solved" and result.hardest == agent.solve(case).hardest
        assert result.moves[0].rule == concept.rule


def test_the_secret_fields_follow_the_seed_which_only_the_teacher_sees(kit, run):
    shutil.copytree(kit, "again")
    assert "already exists" in run("kit", "again").err
    assert run("kit", "again", "--force").status == 0
    assert not {*fields(Path("again/teacher/exam"))} & {*fields(kit / "teacher/exam")}
    (seed,) = re.findall(r"--seed (\d+)", Path("again/teacher/README.md").read_text())
    name, first = next(concept_fields(1, Random(int(seed))))
    assert agent.load(f"again/teacher/exam/{name}").mine_ids == first.mine_ids
    holding = [p for p in Path("again").rglob("*.*") if seed.encode() in p.read_bytes()]
    assert holding == [Path("again/teacher/README.md")]


def test_the_commands_in_the_kit_and_the_manual_parse(kit):
    pages = [kit / "student/HANDOUT.md", kit / "teacher/README.md", ROOT / "docs/teachers.md"]
    for page in pages:
        lines = re.findall(r"(?m)(?:\| `|^ *)minesweeper ([^`\n]*)", page.read_text("utf-8"))
        assert lines
        for line in lines:
            build_parser().parse_args(shlex.split(line))


def test_the_hand_outs_last_resort_solves_the_sixth_case(kit, write):
    text = (kit / "student/HANDOUT.md").read_text("utf-8")
    rule = re.search(r"(?m)^    @Rule\(Remaining.*\n.*\n.*\n", text)[0]
    rules = write("a.py", f"from rules import *\nclass A(Agent):\n{rule}")
    assert agent.solve(agent.load("testcases/6-combinations.mine"), rules=rules).outcome == "solved"
