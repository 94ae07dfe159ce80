"""Tell from its name who handed in each entry of a Canvas, Moodle or Blackboard download."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"

_CANVAS = re.compile(r"(.*?)(_LATE|_late)?_(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))")
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?")
_BLACKBOARD = re.compile(r"(.+_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)?")
_UPLOADED_AGAIN = re.compile(r"(-\d+)+(?=\.\w+$)")


class Sender(NamedTuple):
    """What the name of one entry says."""

    student: str
    id: str | None = None
    site: str = ""
    file: str = ""  # the name that the student gave it; empty for a folder or a receipt
    upload: int = 0  # On Canvas, a later upload has a higher number.
    attempt: str = ""  # On Blackboard, a later attempt sorts after an earlier one.
    late: bool = False

    def first_name_of(self, path: str) -> str:
        """Return a file's path without the -1 that Canvas adds to a second upload."""
        return _UPLOADED_AGAIN.sub("", path) if self.site == CANVAS else path


def senders(names: Collection[str]) -> dict[str, Sender]:
    """Return the sender of each name that has the form of a course site."""
    found = _moodle(names) | _blackboard(names)
    return found | _canvas([name for name in names if name not in found])


def _matches(pattern: re.Pattern[str], names: Collection[str]) -> list[re.Match[str]]:
    return [match for name in names if (match := pattern.fullmatch(name))]


def _moodle(names: Collection[str]) -> dict[str, Sender]:
    return {
        match[0]: Sender(f"{match[1]} ({match[2]})", match[2], MOODLE, match[3] or "")
        for match in _matches(_MOODLE, names)
    }


def _blackboard(names: Collection[str]) -> dict[str, Sender]:
    """The title and the user may both hold a `_`, so the title is what all the names share."""
    matches = _matches(_BLACKBOARD, names)
    words = zip(*(match[1].split("_")[:-1] for match in matches))
    title = len(list(takewhile(lambda same: len(set(same)) == 1, words)))
    return {
        match[0]: Sender(user, user, BLACKBOARD, match[3] or "", attempt=match[2])
        for match in matches
        for user in [match[1].split("_", title)[-1]]
    }


def _canvas(names: Collection[str]) -> dict[str, Sender]:
    matches = _matches(_CANVAS, names)
    people = {(match[1], match[3]) for match in matches}
    uploads = [match[4] for match in matches if match[4]]
    if len({id for _, id in people}) < len(people) or len(set(uploads)) < len(uploads):
        return {}  # The numbers in hw_3_1_ann.py and hw_3_1_bob.py are not Canvas's.
    namesakes = Counter(name for name, _ in people)
    found = {}
    for match in matches:
        name, late, id, upload, file, page = match.groups()
        student = name if name and namesakes[name] == 1 else f"{name} ({id})".strip()
        found[match[0]] = Sender(
            student, id, CANVAS, file or page, int(upload or 0), "", bool(late)
        )
    return found
