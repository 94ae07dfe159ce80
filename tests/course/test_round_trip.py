"""A whole course, from an installed wheel: the kit, two students, three sites and Gradescope."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from agent.course.wheel import zipped
from tests.check.students import JESS_HELPERS
from tests.support.fields import CLP, ROOT, STUDENTS

LAST_RESORT = "(defrule last (declare (salience -1000)) (Remaining) => (try-all-combinations))"
SOLUTIONS = {
    "clp": JESS_HELPERS + CLP.read_text().partition("; ---- Chains")[0] + LAST_RESORT,
    "py": (STUDENTS / "three-rules.py").read_text(),
}
# Every Python that a test starts runs this first, so that `check` plays fewer fields of its own.
SHORTER_CHECK = """
import itertools
from agent.check import exam
scored, unscored, ladder = exam.scored, exam.unscored, exam.ladder
exam.scored = lambda: itertools.islice(scored(), 6)
exam.unscored = lambda: itertools.islice(unscored(), 20)
exam.ladder = lambda: {name: puzzles[:2] for name, puzzles in ladder().items()}
"""

# For each site: how it names a student's file, its gradebook, and the column to fill.
SITES = {
    "canvas": (
        "{name}x_{id}_{id}{upload}_{file}",
        "Student,ID,Quiz (1),Minesweeper (2)\n    Points Possible,,10,20\n",
        '"X, {name}",{id},07.50,\n',
        "Minesweeper",
    ),
    "moodle": (
        "{name} X_{id}_assignsubmission_file/{file}",
        "Identifier,Full name,Maximum Grade,Grade\n",
        "Participant {id},{name} X,20.00,\n",
        "Grade",
    ),
    "blackboard": (
        "Minesweeper_{name}_attempt_2026-03-01-10-00-00_{file}",
        "Last Name,Username,Student ID,Minesweeper [Total Pts: 20 Score] |2\n",
        "X,{name},00{id},\n",
        "Minesweeper",
    ),
}


def call(folder, site, *line):
    """Run a program that imports the package from `site` only."""
    path = f"{site / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PYTHONPATH": str(site), "PATH": path}
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def install_the_kits_wheel(student, site):
    """Install what the notebook's first cell names. The libraries are here already."""
    cells = nbformat.read(student / "minesweeper.ipynb", 4).cells
    (line,) = [cell.source for cell in cells if cell.source.startswith("%pip")]
    offline = ["--no-deps", "--no-index", "--no-compile", "--target", site]
    done = call(student, site, sys.executable, "-m", *shlex.split(line[1:]), *offline)
    assert done.returncode == 0, done.stderr
    (site / "sitecustomize.py").write_text(SHORTER_CHECK)


def solve_in_the_notebook(student, site, language):
    """Write a solution into the notebook, run every cell, and return the file that it saves."""
    notebook = nbformat.read(student / "minesweeper.ipynb", 4)
    nbformat.validate(notebook)
    notebook.cells = [c for c in notebook.cells if c.cell_type == "code" and "%pip" not in c.source]
    for cell in notebook.cells:
        cell.source = cell.source.replace(
            '"one-number"', '"all-safe"' if language == "clp" else '"safe"'
        )
        if cell.source.startswith("%%writefile"):
            cell.source = f"{cell.source.splitlines()[0]}\n{SOLUTIONS[language]}"
    notebook.cells.append(nbformat.v4.new_code_cell("agent.__file__"))
    environment = {**os.environ, "PYTHONPATH": str(site), "IPYTHONDIR": str(site / "ipython")}
    NotebookClient(notebook, timeout=300).execute(cwd=str(student), env=environment)
    board, facts, built_in, _, played, asked, checked, where = (
        output.get("text") or output.data.get("text/html") or output.data["text/plain"]
        for cell in notebook.cells
        for output in cell.outputs
    )
    assert "<svg" in board and "(MineSquare (id 7)" in facts and "subset-safe" in built_in
    assert "Solved." in played and "<svg" in played and "It has fired" in asked
    assert "Next step" in checked and str(site) in where
    return (student / f"notebook-rules.{language}").read_bytes()


def mark(teacher, site, course_site, handed_in):
    """Run the command in the teacher's README. Return each student's cell of the gradebook."""
    entry, head, row, column = SITES[course_site]
    ids = {name: id for id, name in enumerate([*handed_in, "absent"], start=11)}
    download = {
        entry.format(name=name, id=ids[name], file=file, upload=upload): data
        for name, files in handed_in.items()
        for upload, (file, data) in enumerate(files.items())
    }
    export = head + "".join(row.format(name=name, id=id) for name, id in ids.items())
    (teacher / "download.zip").write_bytes(zipped(download))
    (teacher / "export.csv").write_text(export)
    line = re.search(r"minesweeper (check .*)", (teacher / "README.md").read_text())[1]
    assert line in (ROOT / "docs/teachers.md").read_text("utf-8")
    words = shlex.split(line.replace("Minesweeper", column))
    done = call(teacher, site, site / "bin/minesweeper", *words, "--force", "--jobs", "1")
    assert "absent" in done.stderr
    before = list(csv.reader(io.StringIO(export)))
    after = list(csv.reader(io.StringIO((teacher / "upload.csv").read_text("utf-8-sig"))))
    assert [cells[:-1] for cells in after] == [cells[:-1] for cells in before]
    assert after[: -len(ids)] == before[: -len(ids)] and after[-1] == before[-1]
    return {name: float(cells[-1]) for name, cells in zip(handed_in, after[-len(ids) :])}


def autograde(teacher, site, root, files):
    """Lay out Gradescope's folders under `root`, and return the results."""
    zipfile.ZipFile(teacher / "autograder.zip").extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission").mkdir()
    for name, data in files.items():
        (root / "submission" / name).write_bytes(data)
    assert call(root, site, "bash", "run_autograder").returncode == 0
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts need bash")
def test_a_course_from_the_kit_to_the_gradebook(installed, tmp_path):
    site, work = tmp_path / "site", {}
    for language in SOLUTIONS:
        line = ["-m", "agent", "kit", language, "--language", language, "--seed", "1"]
        assert call(tmp_path, installed, sys.executable, *line).returncode == 0
        if not site.exists():
            install_the_kits_wheel(tmp_path / language / "student", site)
        work[language] = solve_in_the_notebook(tmp_path / language / "student", site, language)

    def contents(folder):
        paths = (
            path
            for name in ("agent", "rules", "testcases")
            for path in (folder / name).rglob("*.*")
        )
        return {p.relative_to(folder): p.read_bytes() for p in paths if p.suffix != ".pyc"}

    assert contents(site) == contents(installed)

    # Times vary from run to run, so this teacher gives no points for performance.
    teacher = tmp_path / "clp/teacher"
    scheme = (teacher / "scheme.toml").read_text()
    (teacher / "scheme.toml").write_text(scheme.replace("ance]\npoints = 5", "ance]\npoints = 0"))
    for field in (teacher / "exam").glob("expert-[2-6].mine"):
        field.unlink()
    pack = re.search(r"python (-m zipfile .*)", (teacher / "README.md").read_text())[1]
    assert call(teacher, site, sys.executable, *pack.split()).returncode == 0

    ann = {"minesweeper.clp": work["clp"], "README.md": b"How it works."}
    bob = {"work.zip": zipped({"mine.py": work["py"]})}
    cy, di = {"report.pdf": b"%PDF-1.4"}, {"minesweeper.clp": b"(defrule"}
    # Bob has no mine count and no combinations, so he loses 6 of the 19 fields.
    points = {"ann": 15, "bob": 11.8, "cy": 0, "di": 0}
    classes = {
        "canvas": {"ann": ann, "bob": bob, "cy": cy},
        "moodle": {"bob": bob, "cy": cy},
        "blackboard": {"ann": ann, "cy": cy, "di": di},
    }
    for course_site, handed_in in classes.items():
        assert mark(teacher, site, course_site, handed_in) == {n: points[n] for n in handed_in}

    results = autograde(teacher, site, tmp_path / "autograder", ann)
    assert sum(test["score"] for test in results["tests"]) == points["ann"]
