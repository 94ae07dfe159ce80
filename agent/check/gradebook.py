"""Fill one column of the gradebook that a course site exports. Every other byte stays as it is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from agent.check.sites import BLACKBOARD, CANVAS, MOODLE
from agent.check.submissions import Submission
from agent.engine.api import did_you_mean
from agent.errors import BadInput
from agent.files import decode, read_bytes
from rules.kit.words import joined

_DELIMITERS = ",;\t|"
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_ID_COLUMN = {CANVAS: "id", MOODLE: "identifier", BLACKBOARD: "username"}
_NAME_COLUMNS = ("student", "name", "full name", "first name", "last name", "surname")
# Canvas adds " (123)" to the name of a column, and Blackboard adds " [Total Pts: 20 Score] |123".
_ADDED_TO_A_NAME = re.compile(r"\s*(\(\d+\)|\[.*\]\s*\|\d+)$")
_MOST_POINTS = re.compile(r"\[Total Pts: (?:up to )?([\d.]+)")
_NAMES_A_PERSON = re.compile(r"name|student|mail|user|login|\bid\b|identifier")
_POINTS_POSSIBLE = "points possible"


class _Cell(NamedTuple):
    start: int
    end: int
    value: str


def _table(text: str, delimiter: str) -> list[list[_Cell]]:
    """Split a CSV text into rows. Unlike the `csv` module, this says where each cell lies."""
    end = re.escape(delimiter) + r"\r\n"
    mark = "(?:\ufeff|\xef\xbb\xbf)?"  # a byte order mark, also as its three bytes
    cell = re.compile(rf'({mark} *"((?:[^"]|"")*)"[^{end}]*|[^{end}]*)(\r\n|[{end}]|\Z)')
    rows: list[list[_Cell]] = [[]]
    for found in cell.finditer(text):
        value = found[1] if found[2] is None else found[2].replace('""', '"')
        rows[-1].append(_Cell(*found.span(1), " ".join(value.split())))
        if not found[3]:
            break
        if found[3] != delimiter:
            rows.append([])
    return rows


class Gradebook:
    """An exported gradebook, with the row of each submission in it."""

    def __init__(self, path: str, column: str, submissions: Sequence[Submission]) -> None:
        self.path, self._submissions, self._data = path, submissions, read_bytes(path)
        if self._data.startswith(b"PK"):
            raise BadInput.at(path, None, "this is a workbook. Export the gradebook as CSV")
        self._text = decode(self._data, path)
        if not self._text.strip():
            raise BadInput.at(path, None, "the file is empty")
        tables = {each: _table(self._text, each) for each in _DELIMITERS}
        self._delimiter = max(tables, key=lambda each: _width(tables[each]))
        rows = [[cell.value for cell in row] for row in tables[self._delimiter]]
        top, self._column = self._find(column, rows)
        self._header = [name.casefold() for name in rows[top]]
        self.column = rows[top][self._column]
        self._rows = {
            at: row + [""] * (len(rows[top]) - len(row)) for at, row in enumerate(rows) if at > top
        }
        self._row_of = self._match()
        self.matched = len(self._row_of)
        if not self.matched:
            cause = "it has none of the students who handed in. Export it from the same assignment"
            raise BadInput.at(path, None, cause)

    def _find(self, column: str, rows: list[list[str]]) -> tuple[int, int]:
        """Return the index of the header row, and that of the column in it."""
        wanted = " ".join(column.split())
        for top, row in enumerate(rows):
            loosely = [
                at
                for at, name in enumerate(row)
                if wanted.casefold() in (name.casefold(), _ADDED_TO_A_NAME.sub("", name).casefold())
            ]
            found = [at for at in loosely if row[at] == wanted] or loosely
            if len(found) > 1:
                names = joined([repr(row[at]) for at in found])
                cause = (
                    f"{len(found)} columns fit {column!r}: {names}. Give a name that only one has"
                )
                raise BadInput.at(self.path, top + 1, cause)
            if found and wanted:
                return top, found[0]
        header = list(filter(None, max(rows, key=lambda row: sum(map(bool, row)))))
        hint = did_you_mean(column, header) or f"its columns are {joined(header)}"
        raise BadInput.at(self.path, None, f"there is no column named {column!r}; {hint}")

    def _match(self) -> dict[int, int]:
        """Return the row of each submission that fits exactly one row, and is alone in it."""
        naming = [at for at, name in enumerate(self._header) if _NAMES_A_PERSON.search(name)]
        by_name = {
            at: set(map(_words, _names_in([row[each] for each in naming] or row)))
            for at, row in self._rows.items()
        }
        fits = {}
        for index, submission in enumerate(self._submissions):
            if ids := self._ids(submission.site):
                found = [at for at in ids if ids[at] == (submission.id or "").casefold()]
            else:
                name = _words(submission.student.removesuffix(f" ({submission.id})"))
                found = [at for at in by_name if name and name in by_name[at]]
            if len(found) == 1:
                fits[index] = found[0]
        claims = Counter(fits.values())
        return {index: at for index, at in fits.items() if claims[at] == 1}

    def _ids(self, site: str) -> dict[int, str]:
        """Return each row's ID on this site, or nothing if the gradebook has no such column."""
        if site == MOODLE:  # It writes "Participant 11" in the teacher's language.
            at = self._header.index(_ID_COLUMN[site]) if _ID_COLUMN[site] in self._header else 0
            found = {n: re.fullmatch(r"(\D*)(\d+)", row[at]) for n, row in self._rows.items()}
            words = {match[1] for match in found.values() if match}
            if len(words) == 1 and (any(words) or self._header[at] == _ID_COLUMN[site]):
                return {n: match[2] for n, match in found.items() if match}
        elif _ID_COLUMN.get(site) in self._header:
            at = self._header.index(_ID_COLUMN[site])
            return {n: row[at].casefold().removesuffix(".0") for n, row in self._rows.items()}
        return {}

    def notes(self, most: float) -> Iterator[str]:
        """Name whoever is in only one of the two, and a maximum that is not the scheme's."""
        for index, submission in enumerate(self._submissions):
            if index not in self._row_of:
                yield f"{submission.student} handed in, but has no row of their own in {self.path}"
        for at, row in self._rows.items():
            if at not in self._row_of.values() and (name := self._student_in(row)):
                yield f"{name} is in {self.path}, but has no submission. That row is unchanged"
        if (theirs := self._most_points()) not in (None, most):
            yield f"{self.column} is out of {theirs:g} points, but these marks are out of {most:g}"

    def _student_in(self, row: list[str]) -> str:
        """Return the name and ID in a row, or "" if it is not a student's."""
        cells = list(zip(self._header, row))
        name = " ".join(value for column, value in cells if column in _NAME_COLUMNS).strip()
        id = next((value for column, value in cells if column in _ID_COLUMN.values()), "")
        if not {*_NAME_COLUMNS, *_ID_COLUMN.values()}.intersection(self._header):
            name = " ".join(row[:2]).strip()
        if name.casefold() == _POINTS_POSSIBLE:
            return ""
        return f"{name} ({id})" if name and id else name or id

    def _most_points(self) -> float | None:
        said = _MOST_POINTS.findall(self.column)
        for row in self._rows.values():
            if _POINTS_POSSIBLE in map(str.casefold, row):
                said.append(row[self._column])
            elif "maximum grade" in self._header:
                said.append(row[self._header.index("maximum grade")])
        numbers = [each for each in said if re.fullmatch(r"\d+([.,]\d+)?", each)]
        return float(numbers[0].replace(",", ".")) if numbers else None

    def filled(self, points: Sequence[float]) -> bytes:
        """Return the file with the points of each submission in the column."""
        codec = self._codec()
        text = self._data.decode(codec, "surrogatepass")
        rows, marks = _table(text, self._delimiter), self._marks(points)
        for at in sorted(marks, reverse=True):
            row, mark = rows[at], marks[at]
            if self._column < len(row):
                start, end, _ = row[self._column]
            else:
                start = end = row[-1].end
            if self._delimiter in mark or text[start:end].startswith('"'):
                mark = f'"{mark}"'
            text = (
                text[:start] + self._delimiter * (self._column + 1 - len(row)) + mark + text[end:]
            )
        return text.encode(codec, "surrogatepass")

    def _marks(self, points: Sequence[float]) -> Mapping[int, str]:
        """Return the marks by row. They get a decimal comma if the other numbers have one."""
        cells = [cell for row in self._rows.values() for cell in row]
        signs = {found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))}
        sign = "," if signs == {","} else "."
        return {at: f"{points[n]:g}".replace(".", sign) for n, at in self._row_of.items()}

    def _codec(self) -> str:
        """Return a codec that finds the delimiters, and gives the same bytes back.

        Latin-1 does so for every encoding that extends ASCII.
        """
        start = self._text.lstrip()[:1]
        for codec in _WIDE if b"\0" in self._data else ():
            if self._data.decode(codec, "replace").lstrip("\ufeff").lstrip().startswith(start):
                return codec
        return "latin-1"


def _width(rows: list[list[_Cell]]) -> int:
    """Return the number of cells in the rows that have the commonest length, less one for each."""
    lengths = Counter(len(row) for row in rows)
    return max((length - 1) * times for length, times in lengths.items())


def _names_in(row: list[str]) -> Iterator[str]:
    """Yield what may name a row's student: a cell, two cells side by side, or a mailbox."""
    yield from (cell.partition("@")[0] for cell in row)
    yield from (f"{first} {second}" for first, second in pairwise(row))


def _words(name: str) -> tuple[str, ...]:
    """Return a name in a form in which "Lovelace, Ada" and "ada_lovelace" are the same."""
    return tuple(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())))
