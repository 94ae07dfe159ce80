"""Find what each student handed in: the rule file to mark, and the write-up."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.check.archives import Entry, contents, is_archive, opened
from agent.check.outline import is_skeleton
from agent.check.sites import Sender, senders
from agent.engine.clips.syntax import taken_in
from agent.engine.loader import SUFFIXES, read_rules
from agent.errors import BadInput, MinesweeperError
from agent.files import decode, decode_python, read_bytes
from rules.kit.words import count, listing

_MOST_RUN_OF_AN_ARCHIVE = 5  # More rule files than this are a project, not rival answers.
_OTHER_ARCHIVES = {".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz"}
_TEST_FILE = re.compile(r"(.*/)?(tests?/.*|tests?([_-].*)?\.\w+|.*[_-]tests?\.\w+|conftest\.py)")
_HOLDS_RULES = re.compile(r"\(\s*defrule\b|^\s*class\s.*\(", re.MULTILINE)

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf")
_TEXTS = (".md", ".txt", ".rst", ".tex", ".html", ".htm")
_WRITE_UP = re.compile(r"read.?me|write.?up|report", re.IGNORECASE)
_NO_WRITE_UP = re.compile(r"(handout|licen[cs]e|requirements)\b", re.IGNORECASE)
_MOST_WRITE_UPS, _LONGEST_WRITE_UP = 5, 50 * 10**6


class SubmittedFile(NamedTuple):
    """A rule file. `label` is its path below the class. `problem` says why it is unreadable."""

    label: str
    source: str  # as messages name it
    text: str = ""
    problem: str = ""
    packed: bool = False

    @property
    def language(self) -> str:
        return PurePosixPath(self.label).suffix.lower()


class WriteUp(NamedTuple):
    """A document to read. Text is renamed to `.txt`, so that no browser runs a script in it."""

    name: str
    suffix: str
    data: bytes


class Submission(NamedTuple):
    """One student's work. If it has no `problem`, it has exactly one file and can be marked."""

    label: str
    student: str
    files: tuple[SubmittedFile, ...] = ()
    problem: str = ""
    advice: str = ""  # the next step for the student
    id: str | None = None  # on the course site
    site: str = ""
    write_ups: tuple[WriteUp, ...] = ()
    notes: tuple[str, ...] = ()  # for the teacher


class Submissions(NamedTuple):
    submissions: list[Submission]
    skipped: list[str]  # files at the top that are not rule files


def is_class(path: str) -> bool:
    return os.path.isdir(path) or is_archive(path)


def single_file(path: str) -> Submission:
    try:
        file = SubmittedFile(path, path, read_rules(path))
    except MinesweeperError as error:
        file = SubmittedFile(path, path, problem=str(error))
    return Submission(path, Path(path).stem, (file,))


def one_student(root: str, leave_out: Collection[str] = ()) -> Submission:
    """Return all that a folder or an archive holds as one submission."""
    name = Path(root).absolute().name
    entries = [each._replace(parts=(name, *each.parts)) for each in contents(root, leave_out)]
    return _submission(name, {name: Sender(Path(name).stem)}, entries)


def gather(root: str, leave_out: Collection[str] = ()) -> Submissions:
    """Return a submission for each student in the folder or archive."""
    entries = contents(root, leave_out)
    by_name: dict[str, list[Entry]] = {}
    for entry in entries if os.path.isdir(root) else _unwrapped(entries):
        by_name.setdefault(entry.parts[0], []).append(entry)
    on_site = senders(by_name)
    students: dict[object, dict[str, Sender]] = {}
    skipped: list[str] = []
    answers: tuple[str, ...] = ()
    for name, (first, *_) in by_name.items():
        loose = len(first.parts) == 1 and not first.folder
        backup = name.startswith(answers)  # such as a.py~ after a.py
        if sender := on_site.get(name):
            students.setdefault((sender.site, sender.id), {})[name] = sender
        elif not loose:
            students[name] = {name: Sender(name)}
        elif first.suffix in (*SUFFIXES, ".zip") or (_why_not_rules(name) and not backup):
            students[name] = {name: Sender(PurePosixPath(name).stem)}
            answers += (name,)
        else:
            skipped.append(name)
    if not students:
        raise BadInput.at(root, None, "it holds no .py or .clp file")
    submissions = [
        _submission(next(iter(sent)), sent, [entry for name in sent for entry in by_name[name]])
        for sent in students.values()
    ]
    return Submissions(submissions, skipped)


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Return the entries without the top folder that zipping a whole folder adds."""
    while len(top := {entry.parts[0] for entry in entries}) == 1 and not senders(top):
        below = [entry._replace(parts=entry.parts[1:]) for entry in entries if entry.parts[1:]]
        if not below:
            break
        entries = below
    return entries


def _submission(label: str, sent: dict[str, Sender], entries: list[Entry]) -> Submission:
    """Return one student's submission. `sent` has the names at the top that are theirs."""
    sender = max(sent.values(), key=lambda each: (each.attempt, each.late))
    notes = ["it was handed in late"] * sender.late
    if earlier := {each.attempt for each in sent.values()} - {sender.attempt}:
        notes.append(f"only the last of {count(len(earlier) + 1, 'attempt')} counts")
    paths = _own_paths(
        opened([e for e in entries if sent[e.parts[0]].attempt not in earlier]), sent
    )
    candidates = _candidates(paths, sender)
    # Canvas keeps a file that was uploaded again beside the first one. The later one counts.
    latest = {sender.first_name_of(path): path for path in candidates}.values()
    notes += [f"{path} was replaced by a later upload" for path in candidates if path not in latest]
    files = {path: candidates[path] for path in latest}
    broken = [f"{path}: {entry.problem}" for path, entry in paths.items() if entry.problem]
    problem, advice = _problem(list(files), broken, list(paths))
    to_run = list(files.values())
    if sum(file.packed for file in to_run) > _MOST_RUN_OF_AN_ARCHIVE:
        to_run = [file for file in to_run if not file.packed]
    write_ups = tuple(_write_ups(paths, notes))
    notes += broken if files else []
    label = sender.student if len(sent) > 1 else label
    return Submission(
        label,
        sender.student,
        tuple(to_run),
        problem,
        advice,
        sender.id,
        sender.site,
        write_ups,
        tuple(notes),
    )


def _own_paths(entries: list[Entry], sent: dict[str, Sender]) -> dict[str, Entry]:
    """Return the files by the paths that the student gave them, with the latest upload last."""
    paths = {}
    for entry in sorted(entries, key=lambda each: sent[each.parts[0]].upload):
        (top, *below), sender = entry.parts, sent[entry.parts[0]]
        path = posixpath.join(sender.file, *below) or ("" if sender.site else top)
        if path and not entry.folder:
            paths[path] = entry
    return paths


def _problem(candidates: list[str], broken: list[str], paths: list[str]) -> tuple[str, str]:
    """Return why the submission cannot be marked, and the student's next step."""
    if len(candidates) == 1:
        return "", ""
    if candidates:
        there_are = f"there are {len(candidates)} rule files, {listing(candidates)}"
        return f"{there_are}. Keep only the one to be marked", "Hand in just one rule file"
    if broken:
        return broken[0], "Hand in a plain .zip or file"
    if near := next(filter(_why_not_rules, paths), None):
        return f"{near}: {_why_not_rules(near)}", "Hand it in as a .clp or .py file"
    problem = f"there is no .clp or .py file, only {listing(paths)}" if paths else "it is empty"
    return problem, "Hand in your rules"


def _why_not_rules(name: str) -> str:
    """If the file was probably meant as a rule file, say why it cannot be used as one."""
    path = PurePosixPath(name)
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return f"only .zip archives can be opened, so unpack this {path.suffix} file"
    for suffix in SUFFIXES:
        stem, found, _ = path.name.lower().rpartition(suffix)
        if found and path.suffix.lower() != ".pyc" and not path.name[len(stem + found) :].isalpha():
            return (
                f"the name must end in {suffix}, so rename it to {path.name[: len(stem)]}{suffix}"
            )
    return ""


def _candidates(paths: dict[str, Entry], sender: Sender) -> dict[str, SubmittedFile]:
    """Return the files that may be the answer. A file that another loads with `batch` is not."""
    handed_in = paths | {sender.first_name_of(path): entry for path, entry in paths.items()}
    read = {path: _read(path, paths[path], handed_in) for path in paths if _is_rules(paths[path])}
    taken = {label for _, labels in read.values() for label in labels}
    files = {path: file for path, (file, _) in read.items() if file.label not in taken}
    for is_no_answer in (_holds_no_rules, _is_skeleton, _is_test):
        if len(files) > 1:
            files = {path: f for path, f in files.items() if not is_no_answer(path, f)} or files
    return files


def _is_rules(entry: Entry) -> bool:
    return entry.suffix in SUFFIXES


def _holds_no_rules(path: str, file: SubmittedFile) -> bool:
    return not (file.problem or _HOLDS_RULES.search(file.text))


def _is_skeleton(path: str, file: SubmittedFile) -> bool:
    return is_skeleton(file.source, file.text)


def _is_test(path: str, file: SubmittedFile) -> bool:
    return bool(_TEST_FILE.fullmatch(path.lower()))


def _read(path: str, entry: Entry, handed_in: dict[str, Entry]) -> tuple[SubmittedFile, list[str]]:
    """Return the file, and the labels of the files that it loads with `batch`.

    A file in an archive may load only files that were handed in with it. On disk it may also
    load a file of the teacher's.
    """
    file, taken = SubmittedFile(entry.label, entry.source, packed=entry.packed), []

    def beside(name: str) -> str:
        other = handed_in.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), name)))
        if not other and entry.packed:
            raise BadInput("it was not handed in")
        if not other:
            teachers = os.path.join(os.path.dirname(entry.source), name)
            teachers = teachers if os.path.exists(teachers) else os.path.abspath(name)
            return decode(read_bytes(teachers), teachers)
        taken.append(other.label)
        return decode(other.read(), other.source)

    try:
        if file.language == ".clp":
            text, _ = taken_in(entry.source, decode(entry.read(), entry.source), beside)
        else:
            text = decode_python(entry.read(), entry.source)
    except MinesweeperError as error:
        return file._replace(problem=str(error)), []
    return file._replace(text=text), taken


def _write_ups(paths: dict[str, Entry], notes: list[str]) -> Iterator[WriteUp]:
    """Yield the documents, with the likeliest write-up first. Add a note for an unreadable one."""
    names = {path: PurePosixPath(path).name for path in paths}
    documents = [
        path
        for path, name in names.items()
        if paths[path].suffix in _DOCUMENTS + _TEXTS or _WRITE_UP.fullmatch(name)
        if not _NO_WRITE_UP.match(name)
    ]
    documents.sort(key=lambda path: (not _WRITE_UP.search(names[path]), path.count("/")))
    for path in documents[:_MOST_WRITE_UPS]:
        entry = paths[path]
        try:
            data = entry.read(_LONGEST_WRITE_UP)
        except BadInput as error:
            notes.append(f"{path}: {error.note.cause}")
            continue
        if entry.suffix not in _DOCUMENTS:
            with suppress(BadInput):
                data = decode(data, path).encode("utf-8-sig")  # A browser needs the BOM.
        yield WriteUp(names[path], entry.suffix if entry.suffix in _DOCUMENTS else ".txt", data)
