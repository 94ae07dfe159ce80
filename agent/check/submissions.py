"""Find what each student handed in: a rule file, or a folder or `.zip` that holds one.

Archives are read in memory, and are never unpacked to disk.
"""

import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from agent.engine.clips.syntax import taken_in
from agent.engine.loader import SUFFIXES, read_rules
from agent.errors import BadInput, MinesweeperError
from agent.files import MAX_BYTES, check_length, decode, read_start
from rules.kit.words import listing

MOST_BYTES = 200 * 2**20  # the unpacked size of an archive, including the archives inside it
MOST_FILES = 10_000
DEEPEST = 3  # archives within archives

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class Entry(NamedTuple):
    """A file or folder, on disk or in an archive. `parts` is its path below the class's folder.

    An archive that cannot be opened is one entry, with a `problem`.
    """

    parts: tuple[str, ...]
    source: str  # as messages name it
    start: Callable[[int], bytes] = bytes  # returns the first N bytes
    folder: bool = False
    packed: bool = False
    problem: str = ""

    @classmethod
    def on_disk(cls, path: Path, parts: tuple[str, ...]) -> "Entry":
        return cls(parts, str(path), partial(_read_file, str(path)))

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def name(self) -> str:
        """The path within the student's submission."""
        return "/".join(self.parts[1:] or self.parts)

    @property
    def hidden(self) -> bool:
        """True for names such as `.git`, `__pycache__` and `__MACOSX`."""
        return any(part.startswith((".", "__")) for part in self.parts)

    def read(self, limit: int = MAX_BYTES) -> bytes:
        data = self.start(limit + 1)
        check_length(len(data), self.source, limit)
        return data

    def text(self) -> str:
        return decode(self.read(), self.source)


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def entries_of(entry: Entry) -> list[Entry]:
    """Return the contents of an archive, or the entry itself if it is not an archive."""
    return _ArchiveReader().open(entry, 1)


class _ArchiveReader:
    """Opens an archive and the archives inside it, with one size limit for them all."""

    def __init__(self) -> None:
        self.bytes, self.files = MOST_BYTES, MOST_FILES

    def open(self, entry: Entry, depth: int) -> list[Entry]:
        if entry.folder or not is_archive(entry.source):
            return [entry]
        try:
            members = self._members(entry, depth)
        except BadInput as error:
            return [entry._replace(problem=str(error).removeprefix(f"{entry.source}: "))]
        inside = [each for member in members for each in self.open(member, depth + 1)]
        return [entry._replace(folder=True), *inside] if entry.parts else inside

    def _members(self, entry: Entry, depth: int) -> list[Entry]:
        if depth > DEEPEST:
            raise BadInput(f"archives inside archives are opened only {DEEPEST} deep")
        data = entry.read(MOST_BYTES)
        try:
            archive = ZipFile(io.BytesIO(data))
        except Exception:  # zipfile raises many kinds for a damaged file
            raise BadInput("the file is damaged, or it is not a .zip archive") from None
        infos = archive.infolist()
        size = sum(info.file_size for info in infos)
        if size > self.bytes or len(infos) > self.files:
            limit = f"{MOST_BYTES >> 20} MB unpacked, or {MOST_FILES:,} files"
            raise BadInput(f"the archive is over the limit of {limit}")
        self.bytes, self.files = self.bytes - size, self.files - len(infos)
        members = []
        for info in infos:
            path = PureWindowsPath(_name(info))  # It accepts both kinds of slash.
            if path.anchor or ".." in path.parts:
                raise BadInput(f"its entry {_name(info)} points outside the archive")
            source = f"{entry.source}/{path.as_posix()}"
            start = partial(_read_member, archive, info, source)
            folder = info.filename.endswith(("/", "\\"))
            members.append(Entry((*entry.parts, *path.parts), source, start, folder, packed=True))
        members.sort(key=lambda member: member.parts)
        return [member for member in members if member.parts and not member.hidden]


def _name(info: ZipInfo) -> str:
    """Return a member's name. Many programs use UTF-8 without saying so; macOS splits accents."""
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name)


def _read_file(path: str, length: int) -> bytes:
    if not os.path.isfile(path):  # reading a pipe would wait for ever
        cause = "it is not a plain file" if os.path.exists(path) else "no such file or directory"
        raise BadInput.at(path, None, cause)
    return read_start(path, length)


def _read_member(archive: ZipFile, info: ZipInfo, source: str, length: int) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise BadInput.at(source, None, "it is locked with a password")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others have no size limit.
        raise BadInput.at(source, None, "it is compressed by an unusual method. Unpack it first")
    try:
        with archive.open(info) as file:
            return file.read(min(length, info.file_size + 1))
    except Exception:
        raise BadInput.at(source, None, "it is damaged in the archive") from None


_MOST_RUN_OF_AN_ARCHIVE = 5  # More rule files than this are a project, not rival answers.
_MOODLE = re.compile(r"_(\d+)_assignsubmission_file_?$")  # after a name, with an id
_OTHER_ARCHIVES = {".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz"}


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


class Submission(NamedTuple):
    """One student's work. If it has no `problem`, it has exactly one file and can be marked."""

    label: str
    student: str
    files: tuple[SubmittedFile, ...] = ()
    problem: str = ""
    advice: str = ""  # the next step for the student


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


def gather(root: str, leave_out: Collection[str] = ()) -> Submissions:
    """Return a submission for each entry of the folder or archive, except those to `leave_out`."""
    entries: Iterable[Entry]
    if os.path.isdir(root):  # The walk is lazy, so it holds one student's archives at a time.
        entries = _walk(Path(root), (), set(map(os.path.realpath, (root, *leave_out))))
    else:
        entries = _unwrapped(entries_of(Entry.on_disk(Path(root), ())))
        if entries and not entries[0].parts:
            raise BadInput.at(root, None, entries[0].problem)
    found = Submissions([], [])
    answers: tuple[str, ...] = ()
    for name, (*own,) in groupby(entries, key=lambda entry: entry.parts[0]):
        first = own[0]
        loose = len(own) == len(first.parts) == 1 and not first.folder
        backup = name.startswith(answers)  # such as a.py~ after a.py
        if loose and _is_rules(first):
            answers += (name,)
        if loose and not (
            first.problem or _is_rules(first) or (_why_not_rules(first) and not backup)
        ):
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
    """Return the entries without the top folder that zipping a whole folder adds."""
    while len({entry.parts[:1] for entry in entries}) == 1:
        below = [entry._replace(parts=entry.parts[1:]) for entry in entries if entry.parts[1:]]
        if not below or is_archive(entries[0].parts[0]):
            break
        entries = below
    return entries


def _submission(label: str, student: str, entries: list[Entry]) -> Submission:
    files = _candidates(entries)
    if broken := [entry for entry in entries if entry.problem]:
        problem, advice = f"{broken[0].name}: {broken[0].problem}", "Hand in a plain .zip or file"
    elif len(files) == 1:
        problem = advice = ""
    elif files:
        names = listing([file.label.partition("/")[2] for file in files])
        problem = f"there are {len(files)} rule files, {names}. Keep only the one to be marked"
        advice = "Hand in just one rule file"
    elif near := [entry for entry in entries if _why_not_rules(entry)]:
        problem, advice = (
            f"{near[0].name}: {_why_not_rules(near[0])}",
            "Hand it in as a .clp or .py file",
        )
    else:
        held = listing([entry.name for entry in entries if not entry.folder])
        problem = f"there is no .clp or .py file, only {held}" if held else "it is empty"
        advice = "Hand in your rules"
    if sum(file.packed for file in files) > _MOST_RUN_OF_AN_ARCHIVE:
        files = [file for file in files if not file.packed]
    return Submission(label, student, tuple(files), problem, advice)


def _is_rules(entry: Entry) -> bool:
    return not entry.folder and PurePosixPath(entry.name).suffix.lower() in SUFFIXES


def _why_not_rules(entry: Entry) -> str:
    """If the file was probably meant as a rule file, say why it cannot be used as one."""
    if entry.folder:
        return ""
    path = PurePosixPath(entry.parts[-1])
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return f"only .zip archives can be opened, so unpack this {path.suffix} file"
    for suffix in SUFFIXES:
        stem, found, _ = path.name.lower().rpartition(suffix)
        if found and path.suffix.lower() != ".pyc" and not path.name[len(stem + found) :].isalpha():
            return (
                f"the name must end in {suffix}, so rename it to {path.name[: len(stem)]}{suffix}"
            )
    return ""


def _candidates(entries: list[Entry]) -> list[SubmittedFile]:
    """Return a submission's rule files, except those that another one loads with `batch`."""
    rules = [entry for entry in entries if _is_rules(entry)]
    handed_in = {entry.label: entry for entry in entries}
    read = [_read(entry, handed_in) for entry in rules]
    taken = {label for _, labels in read for label in labels}
    return [file for file, _ in read if file.label not in taken]


def _read(entry: Entry, handed_in: dict[str, Entry]) -> tuple[SubmittedFile, list[str]]:
    """Return the file, and the labels of the files that it loads with `batch`.

    A file in an archive may load only files that were handed in with it.
    """
    file, taken = SubmittedFile(entry.label, entry.source, packed=entry.packed), []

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
            with suppress(MinesweeperError):  # On disk it may also load a file of the teacher's.
                taken_in(entry.source, text, beside)
            text = read_rules(entry.source)
    except MinesweeperError as error:
        return file._replace(problem=str(error)), []
    return file._replace(text=text), taken
