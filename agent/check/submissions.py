"""Finds what each student handed in: a rule file, or a folder or `.zip` that holds one."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agent.check.archives import Entry, entries_of, is_archive
from agent.engine.clips.syntax import taken_in
from agent.engine.loader import SUFFIXES, read_rules
from agent.errors import BadInput, MinesweeperError
from rules.kit.words import listing

_MOST_RUN_OF_AN_ARCHIVE = 5  # rule files; more are a whole project, and not rival answers
_MOODLE = re.compile(r"_(\d+)_assignsubmission_file_?$")  # after a name, with an id
_OTHER_ARCHIVES = {".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz"}


class RuleFile(NamedTuple):
    """`label` is its path below the class. If it could not be read, `problem` says why."""

    label: str
    source: str  # as messages name it
    text: str = ""
    problem: str = ""
    packed: bool = False

    @property
    def language(self) -> str:
        return PurePosixPath(self.label).suffix.lower()


class Submission(NamedTuple):
    """One student's. It can be marked if there is no `problem`, and then has just one file."""

    label: str
    student: str
    files: tuple[RuleFile, ...] = ()
    problem: str = ""
    remedy: str = ""  # the next step for the student


class Class(NamedTuple):
    submissions: list[Submission]
    skipped: list[str]  # loose files that are nobody's rules


def is_class(path: str) -> bool:
    return os.path.isdir(path) or is_archive(path)


def alone(path: str) -> Submission:
    try:
        file = RuleFile(path, path, read_rules(path))
    except MinesweeperError as error:
        file = RuleFile(path, path, problem=str(error))
    return Submission(path, Path(path).stem, (file,))


def gather(root: str, leave_out: Collection[str] = ()) -> Class:
    """Each entry of the folder or archive is one student's, but for the paths to `leave_out`."""
    entries: Iterable[Entry]
    if os.path.isdir(root):  # lazily, so that one student's archives are in memory at a time
        entries = _walk(Path(root), (), set(map(os.path.realpath, (root, *leave_out))))
    else:
        entries = _unwrapped(entries_of(Entry.on_disk(Path(root), ())))
        if entries and not entries[0].parts:
            raise BadInput.at(root, None, entries[0].problem)
    found = Class([], [])
    answers: tuple[str, ...] = ()
    for name, (*own,) in groupby(entries, key=lambda entry: entry.parts[0]):
        first = own[0]
        loose = len(own) == len(first.parts) == 1 and not first.folder
        backup = name.startswith(answers)  # such as a.py~ after a.py
        if loose and _is_rules(first):
            answers += (name,)
        if loose and not (first.problem or _is_rules(first) or (_hint(first) and not backup)):
            found.skipped.append(name)
        else:
            student = PurePosixPath(name).stem if loose or is_archive(name) else name
            found.submissions.append(_submission(name, _MOODLE.sub(r" (\1)", student), own))
    if not found.submissions:
        raise BadInput.at(root, None, "it holds no .py or .clp file")
    return found


def _walk(folder: Path, parts: tuple[str, ...], leave_out: set[str]) -> Iterator[Entry]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        if not parts:
            raise BadInput.at(str(folder), None, str(error.strerror).lower()) from None
        yield Entry(parts, str(folder), problem=str(error.strerror).lower())
        return
    for path in paths:
        entry = Entry.on_disk(path, (*parts, path.name))
        if entry.hidden or (real := os.path.realpath(path)) in leave_out:
            continue
        if os.path.isdir(path):
            yield entry._replace(folder=True)
            yield from _walk(path, entry.parts, leave_out | {real})  # a link may lead back
        else:
            yield from entries_of(entry)


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Zipping a folder puts everything below that folder's name."""
    while len({entry.parts[:1] for entry in entries}) == 1:
        below = [entry._replace(parts=entry.parts[1:]) for entry in entries if entry.parts[1:]]
        if not below or is_archive(entries[0].parts[0]):
            break
        entries = below
    return entries


def _submission(label: str, student: str, entries: list[Entry]) -> Submission:
    files = _candidates(entries)
    if broken := [entry for entry in entries if entry.problem]:
        problem, remedy = f"{broken[0].name}: {broken[0].problem}", "Hand in a plain .zip or file"
    elif len(files) == 1:
        problem = remedy = ""
    elif files:
        names = listing([file.label.partition("/")[2] for file in files])
        problem = f"{len(files)} candidate files, {names}; keep the one to be marked"
        remedy = "Hand in just one rule file"
    elif near := [entry for entry in entries if _hint(entry)]:
        problem, remedy = f"{near[0].name}: {_hint(near[0])}", "Hand it in as a .clp or .py file"
    else:
        held = listing([entry.name for entry in entries if not entry.folder])
        problem = f"no .clp or .py file, only {held}" if held else "it is empty"
        remedy = "Hand in your rules"
    if sum(file.packed for file in files) > _MOST_RUN_OF_AN_ARCHIVE:
        files = [file for file in files if not file.packed]
    return Submission(label, student, tuple(files), problem, remedy)


def _is_rules(entry: Entry) -> bool:
    return not entry.folder and PurePosixPath(entry.name).suffix.lower() in SUFFIXES


def _hint(entry: Entry) -> str:
    """Why a file that was probably meant as an answer cannot be taken as one."""
    if entry.folder:
        return ""
    path = PurePosixPath(entry.parts[-1])
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return f"only .zip archives are opened; unpack this {path.suffix} file"
    for suffix in SUFFIXES:
        stem, found, _ = path.name.lower().rpartition(suffix)
        if found and path.suffix.lower() != ".pyc" and not path.name[len(stem + found) :].isalpha():
            return f"a rule file ends in {suffix}; rename it to {path.name[: len(stem)]}{suffix}"
    return ""


def _candidates(entries: list[Entry]) -> list[RuleFile]:
    """Its rule files, but for those that another takes in by `batch`."""
    rules = [entry for entry in entries if _is_rules(entry)]
    handed_in = {entry.label: entry for entry in entries}
    read = [_read(entry, handed_in) for entry in rules]
    taken = {label for _, labels in read for label in labels}
    return [file for file, _ in read if file.label not in taken]


def _read(entry: Entry, handed_in: dict[str, Entry]) -> tuple[RuleFile, list[str]]:
    """With the labels of the files that it takes in. From an archive, those are all it can."""
    file, taken = RuleFile(entry.label, entry.source, packed=entry.packed), []

    def beside(path: str) -> str:
        label = posixpath.normpath(posixpath.join(*entry.parts[:-1], path))
        if label not in handed_in:
            raise BadInput("it was not handed in")
        taken.append(label)
        return handed_in[label].text()

    try:
        text = entry.text()
        if file.language == ".clp" and entry.packed:
            text, _ = taken_in(entry.source, text, beside)
        elif file.language == ".clp":
            with suppress(MinesweeperError):  # on disk it may also take in a file of the teacher's
                taken_in(entry.source, text, beside)
            text = read_rules(entry.source)
    except MinesweeperError as error:
        return file._replace(problem=str(error)), []
    return file._replace(text=text), taken
