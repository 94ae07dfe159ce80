"""List the files in a folder or a `.zip`. Archives are read in memory, and never unpacked."""

import io
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from agent.errors import BadInput
from agent.files import MAX_BYTES, check_length, read_start

MOST_BYTES = 200 * 2**20  # what may be read from the archives of one student
MOST_FILES = 10_000
DEEPEST = 3  # archives within archives

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LIBRARIES = ("site-packages", "node_modules")
_MARKS_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_IN_AN_ENVIRONMENT = {*_MARKS_AN_ENVIRONMENT, "bin", "include", "lib", "lib64", "scripts", "share"}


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
    def suffix(self) -> str:
        return "" if self.folder else PurePosixPath(self.label).suffix.lower()

    @property
    def hidden(self) -> bool:
        """True for names such as `.git`, `__pycache__`, `__MACOSX` and `site-packages`."""
        return any(part.startswith((".", "__")) or part in _LIBRARIES for part in self.parts)

    def read(self, limit: int = MAX_BYTES) -> bytes:
        data = self.start(limit + 1)
        check_length(len(data), self.source, limit)
        return data


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def contents(root: str, leave_out: Iterable[str] = ()) -> list[Entry]:
    """Return all that a folder or an archive holds. The archives inside it stay closed."""
    if os.path.isdir(root):
        return list(_walk(Path(root), (), set(map(os.path.realpath, (root, *leave_out)))))
    return _members(Entry.on_disk(Path(root), ()))


def opened(entries: list[Entry]) -> list[Entry]:
    """Return one student's entries, with the contents of their archives."""
    return list(_StudentLimit().open(entries, 1))


class _StudentLimit:
    """Opens archives under one limit. It counts only what is read, so a video costs nothing."""

    def __init__(self) -> None:
        self.bytes, self.files = MOST_BYTES, MOST_FILES

    def open(self, entries: list[Entry], depth: int) -> Iterator[Entry]:
        for entry in _without_environments(entries):
            if entry.packed:
                entry = entry._replace(start=partial(self._read, entry))
            if entry.suffix != ".zip":
                yield entry
                continue
            try:
                members = self._members(entry, depth)
            except BadInput as error:
                yield entry._replace(problem=error.note.cause)
            else:
                yield entry._replace(folder=True)
                yield from self.open(members, depth + 1)

    def _members(self, entry: Entry, depth: int) -> list[Entry]:
        if depth > DEEPEST:
            raise BadInput(f"archives inside archives are opened only {DEEPEST} deep")
        members = _members(entry)
        if len(members) > self.files:
            raise BadInput(f"the submission is over the limit of {MOST_FILES:,} files")
        self.files -= len(members)
        return members

    def _read(self, entry: Entry, length: int) -> bytes:
        data = entry.start(min(length, max(self.bytes, 0) + 1))
        if len(data) > self.bytes:
            self.bytes = 0
            cause = f"the submission is over the limit of {MOST_BYTES >> 20} MB unpacked"
            raise BadInput.at(entry.source, None, cause)
        self.bytes -= len(data)
        return data


def _without_environments(entries: list[Entry]) -> list[Entry]:
    """Return the entries that are not part of a virtual environment."""

    def folders_above(entry: Entry, names: Iterable[str]) -> set[tuple[str, ...]]:
        return {entry.parts[:at] for at, part in enumerate(entry.parts) if part.lower() in names}

    roots = {root for entry in entries for root in folders_above(entry, _MARKS_AN_ENVIRONMENT)}
    return [each for each in entries if roots.isdisjoint(folders_above(each, _IN_AN_ENVIRONMENT))]


def _walk(folder: Path, parts: tuple[str, ...], leave_out: set[str]) -> Iterator[Entry]:
    try:
        paths = sorted(folder.iterdir(), key=str)  # Paths sort in another order on Windows.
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
            yield entry


def _members(entry: Entry) -> list[Entry]:
    data = entry.read(MOST_BYTES) if entry.packed else entry.start(0)  # It may be unreadable.
    try:
        archive = ZipFile(io.BytesIO(data) if entry.packed else entry.source)
    except Exception:  # zipfile raises many kinds for a damaged file
        cause = "the file is damaged, or it is not a .zip archive"
        raise BadInput.at(entry.source, None, cause) from None
    members = []
    for info in archive.infolist():
        path = PureWindowsPath(_name(info))  # It accepts both kinds of slash.
        if path.anchor or ".." in path.parts:
            cause = f"its entry {_name(info)} points outside the archive"
            raise BadInput.at(entry.source, None, cause)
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
