import os
import zipfile

import pytest

from agent.check import SKELETONS, archives
from agent.check.pages import page_names
from agent.check.submissions import Submission, gather
from agent.engine.loader import compile_rules
from agent.errors import BadInput
from tests.check.students import BASIC, BORROWS, zipped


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


def test_each_student_has_a_limit_on_what_is_read_from_archives(write, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 6 << 20)
    long, video = ";" * (3 << 20), zipped({"video": bytes(7 << 20), "a.clp": ""})
    download = {"many.zip": zipped({"a.clp": long, "b.clp": long, "c.clp": long})}
    download |= {"long/a.clp": long * 2, "film.zip": video, "x/a.clp": long, "y/a.clp": long}
    everyone = found(write("all.zip", zipped(download)))
    assert "over the limit of 6 MB unpacked" in everyone["many.zip"].files[0].problem
    assert "over the limit of 4 MB" in everyone["long"].files[0].problem
    for name in ("film.zip", "x", "y"):
        assert not (everyone[name].problem or everyone[name].files[0].problem)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("name", "text"), [("rules.clp", BORROWS), ("rules.py", BASIC)])
def test_what_lies_beside_an_answer_is_no_second_answer(write, tmp_path, name, text, packed):
    files = {
        name: text,
        "minesweeper.clp": (SKELETONS / "minesweeper.clp").read_text().replace("Name:", "Ann"),
        "minesweeper.py": (SKELETONS / "minesweeper.py").read_text(),
        "test_rules.py": "class Cases(unittest.TestCase): pass",
        "tests/cases.clp": "(defrule trial =>)",
        "run.py": "import agent",
        "env/pyvenv.cfg": "",
        "env/bin/tool.py": BASIC,
        "other/lib/site-packages/rules/minesweeper.clp": BORROWS,
    }
    for path, content in {"all.zip": zipped(files)}.items() if packed else files.items():
        write(f"c/ann/{path}", content)
    (ann,) = found(tmp_path / "c").values()
    assert (ann.problem, [file.text for file in ann.files]) == ("", [text])


BOARD = "Lab_3_{}_attempt_2025-11-0{}-23-10-05{}".format
DOWNLOADS = {
    ("lovelaceada 11", "hoppergrace 22", "turingalan 33"): [
        "lovelaceada_11_907_rules-1.clp",
        "lovelaceada_11_98_rules.clp",
        "lovelaceada_11_99_more-2.clp",
        "lovelaceada_11_100_README.md",
        "hoppergrace_LATE_22_101_essay.pdf",
        "turingalan_33_102_work.zip",
    ],
    ("Ada L (11) 11", "Grace H (22) 22", "Alan T (33) 33"): [
        "Ada L_11_assignsubmission_file/rules-1.clp",
        "Ada L_11_assignsubmission_file/more.clp",
        "Ada L_11_assignsubmission_onlinetext/onlinetext.html",
        "Grace H_22_assignsubmission_file_essay.pdf",
        "Alan T_33_assignsubmission_file_/work.zip",
    ],
    ("ada_l ada_l", "grace grace", "alan alan"): [
        BOARD("ada_l", 1, "_old.clp"),
        *(BOARD("ada_l", 2, end) for end in (".txt", "_rules-1.clp", "_more.clp", "_README")),
        *(BOARD("grace", 1, end) for end in (".txt", "_essay.pdf")),
        BOARD("alan", 1, "_work.zip"),
    ],
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("names", DOWNLOADS, ids=["Canvas", "Moodle", "Blackboard"])
def test_a_course_site_gives_one_submission_for_each_student(write, tmp_path, names, packed):
    special = {"1.clp": '(batch "more.clp")', "k.zip": zipped({"a.py": BASIC})}
    files = {name: special.get(name[-5:], "(defrule more =>)") for name in DOWNLOADS[names]}
    for path, content in {"c.zip": zipped(files)}.items() if packed else files.items():
        write(path if packed else f"c/{path}", content)
    everyone = gather(str(tmp_path / ("c.zip" if packed else "c")))
    by_name = {f"{each.student} {each.id}": each for each in everyone.submissions}
    assert (sorted(by_name), everyone.skipped) == (sorted(names), [])
    ada, grace, alan = map(by_name.get, names)
    assert (ada.problem, ada.files[0].problem, alan.problem) == ("", "", "")
    assert ada.files[0].label.endswith("rules-1.clp")
    assert [each.suffix for each in ada.write_ups + grace.write_ups] == [".txt", ".pdf"]
    assert grace.problem == "there is no .clp or .py file, only essay.pdf"


def test_numbers_in_plain_names_join_no_two_students(write):
    for names in (["hw_3_1_ann.py", "hw_3_1_bob.py"], ["ann_2025_1_a.py", "bob_2025_2_a.py"]):
        everyone = found(write("all.zip", zipped(dict.fromkeys(names, ""))))
        assert [each.id for each in everyone.values()] == [None, None]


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


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe in a folder")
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


def test_a_page_gets_no_name_that_windows_keeps_for_a_device():
    students = [Submission(name, name) for name in ("Con", "com1", "Conor")]
    assert page_names(students) == ["Con-2.html", "com1-2.html", "Conor.html"]
