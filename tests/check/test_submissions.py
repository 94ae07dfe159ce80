import os
import zipfile

import pytest

from agent.check import submissions
from agent.check.feedback import page_names
from agent.check.submissions import Submission, gather
from agent.engine.loader import compile_rules
from agent.errors import BadInput
from tests.check.students import zipped


def found(root):
    return {each.label: each for each in gather(str(root)).submissions}


def test_a_file_a_folder_and_an_archive_are_each_one_student(write, tmp_path):
    write("c/ann.CLP", "a")
    write("c/Bö b/deep/rules.py", "b")
    write("c/Bö b/README.md", "")
    write("c/Bö b/__pycache__/rules.py", "")
    write("c/cy.zip", zipped({"x\\r.clp": "c".encode("utf-16"), "__MACOSX/._r.clp": ""}))
    write("c/di/inner.ZIP", zipped({"r.clp": "d\r\n"}))
    write("c/notes.txt", "")
    write("c/ann.CLP.bak", "")
    write("c/.git/x.py", "")
    everyone = gather(str(tmp_path / "c"))
    assert everyone.skipped == ["ann.CLP.bak", "notes.txt"]
    assert [(s.student, s.problem, f.label, f.text) for s in everyone[0] for f in s.files] == [
        ("Bö b", "", "Bö b/deep/rules.py", "b"),
        ("ann", "", "ann.CLP", "a"),
        ("cy", "", "cy.zip/x/r.clp", "c"),
        ("di", "", "di/inner.ZIP/r.clp", "d\n"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("s/minesweeper.clp.txt", "", "rename it to minesweeper.clp"),
        ("s/minesweeper.clp (1)", "", "rename it to minesweeper.clp"),
        ("Pat.py.txt", "", "rename it to Pat.py"),
        ("s/essay.pdf", "", "only essay.pdf"),
        ("s/.DS_Store", "", "empty"),
        ("s.rar", "", "only .zip"),
        ("s.zip", "PK and no more", "damaged"),
        ("s.zip", zipped({}), "empty"),
        ("s.zip", zipped({"a.clp": "", "b.py": ""}), "2 rule files, a.clp and b.py"),
        ("s.zip", zipped({"../a.clp": ""}), "points outside"),
        ("s.zip", zipped({"..\\a.clp": ""}), "points outside"),
        ("s.zip", zipped({"/a.clp": ""}), "points outside"),
        ("s.zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), "3 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "zip",
)
def test_nobody_is_dropped_in_silence(write, tmp_path, name, content, said):
    write(f"c/{name}", content)
    before = sorted(tmp_path.rglob("*"))
    (submission,) = found(tmp_path / "c").values()
    assert said in submission.problem and submission.advice
    assert sorted(tmp_path.rglob("*")) == before


def test_archives_have_limits_on_what_they_unpack_to(write, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES", 6 << 20)
    half = zipped({"video": bytes(4 << 20)})
    write("c/nested.zip", zipped({"a.zip": half, "b.zip": half}))
    write("c/long.zip", zipped({"a.clp": ";" * (5 << 20)}))
    everyone = found(tmp_path / "c")
    assert "over the limit of 6 MB unpacked" in everyone["nested.zip"].problem
    assert "over the limit of 4 MB" in everyone["long.zip"].files[0].problem


def test_a_damaged_entry_costs_only_its_student(write):
    data = zipped({"class/ann/a.clp": "(defrule a =>)" * 9, "class/bob/b.clp": "b"})
    start = data.index(b"a.clp") + 5
    everyone = found(write("all.zip", data[:start] + b"\xff" * 4 + data[start + 4 :]))
    assert "damaged" in everyone["ann"].files[0].problem
    assert everyone["bob"].files[0].text == "b"


def test_names_keep_their_accents_however_the_archive_wrote_them(write):
    unmarked = zipped({"Zo??/a.clp": "", "Rene\u0301/a.clp": ""}).replace(b"??", "ë".encode())
    assert not zipfile.ZipFile(path := write("all.zip", unmarked)).infolist()[0].flag_bits
    assert list(found(path)) == ["René", "Zoë"]


def test_links_and_pipes_do_not_hang_it(write, tmp_path):
    write("c/ann/a.clp", "")
    (tmp_path / "c/ann/back").symlink_to(tmp_path / "c")
    os.mkfifo(tmp_path / "c/pipe.clp")
    everyone = found(tmp_path / "c")
    assert not everyone["ann"].problem
    assert "not a plain file" in everyone["pipe.clp"].files[0].problem


def test_a_class_with_nobody_in_it_is_bad_input(write, tmp_path):
    write("c/notes.txt", "")
    for root, said in (("c", "holds no .py or .clp"), ("none.zip", "no such file")):
        with pytest.raises(BadInput, match=said):
            gather(str(tmp_path / root))


def test_pages_get_names_that_are_safe_and_distinct():
    students = ["Zoë B", "zoë/b", "INDEX", "../..", "é" * 300]
    names = page_names([Submission(name, name) for name in students])
    assert names == [
        *("Zoë-B.html", "zoë-b-2.html", "INDEX-2.html", "student.html"),
        "é" * 60 + ".html",
    ]


def test_a_file_and_those_that_it_batches_are_one_answer(write, tmp_path):
    files = {"src/main.clp": '(batch "lib/more.clp")', "src/lib/more.clp": "(defrule more =>)"}
    write("c/packed.zip", zipped(files))
    for name, text in files.items():
        write(f"c/plain/{name}", text)
    write("c/forgot.zip", zipped({"main.clp": f'(batch "{tmp_path}/c/plain/src/lib/more.clp")'}))
    (forgot,), (packed,), (plain,) = (each.files for each in found(tmp_path / "c").values())
    assert "it was not handed in" in forgot.problem
    for file in (packed, plain):
        assert "more" in compile_rules(file.source, file.text).descriptions
