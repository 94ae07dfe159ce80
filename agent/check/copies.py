"""Find rule files that are too much like each other, the shipped rules or the tutorial.

A file is a bag of *fragments*: the top levels of each branch of its shapes. A fragment that many
files have weighs little. Two files are reported if they share most of the smaller one's weight,
and if that is more than a short honest solution has in all.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from inspect import getfile
from itertools import combinations
from math import log
from pathlib import Path
from typing import NamedTuple

from agent.bundled import ROOT
from agent.check.outline import Part, Shape, outline, skeleton
from agent.check.submissions import Submission
from agent.engine.loader import SUFFIXES
from rules import TECHNIQUES

TUTORIAL = Path(__file__).with_name("tutorial")  # the rules in docs/tutorial.md
_LEAST_SHARE = 0.6
_LEAST_WEIGHT = 15  # what identical files must share. Files that are less alike must share more.
_LEVELS = 3  # below the top of a fragment
_MOST_SIDE_BY_SIDE = 3  # If many students hand in one file, each is shown beside only a few.

Fragments = Counter[int]  # by their hashes, which are quicker to compare


class Likeness(NamedTuple):
    """A file that is worth a look beside this student's. `to` is a student, or a public source."""

    to: str
    share: float
    side_by_side: Sequence[tuple[str, str]]  # Only one student of a pair has the texts.

    def __str__(self) -> str:
        return f"{self.to} ({self.share:.0%})"


class _Work(NamedTuple):
    parts: list[Part]
    fragments: Fragments

    @classmethod
    def of(cls, parts: list[Part]) -> "_Work":
        return cls(parts, _fragments(parts))

    def without(self, given: Iterable[int]) -> "_Work":
        given = set(given)
        own = Counter({each: n for each, n in self.fragments.items() if each not in given})
        return self._replace(fragments=own)


def find_copies(submissions: Sequence[Submission]) -> list[list[Likeness]]:
    """Return, for each submission, what it is like. The most alike comes first."""
    found: list[list[Likeness]] = [[] for _ in submissions]
    for language in SUFFIXES:
        works = {
            index: _Work.of(parts).without(_fragments(skeleton(language)))
            for index, submission in enumerate(submissions)
            if (parts := _parts(submission, language))
        }
        if not works:
            continue
        public = _public(language)
        for index, work in works.items():
            for name, source in public.items():
                if share := _share(work, source, {}):
                    found[index].append(Likeness(name, share, _side_by_side(work, source)))
        # Two students who use the same public rules have not copied from each other.
        known = [each for source in public.values() for each in source.fragments]
        works = {index: work.without(known) for index, work in works.items()}
        weights, shown = _weights(list(works.values())), Counter[int]()
        for (a, first), (b, second) in combinations(works.items(), 2):
            if share := _share(first, second, weights):
                shown[b] += 1
                texts = _side_by_side(first, second) if shown[b] <= _MOST_SIDE_BY_SIDE else ()
                found[a].append(Likeness(submissions[b].student, share, texts))
                found[b].append(Likeness(submissions[a].student, share, ()))
    return [sorted(each, key=lambda likeness: -likeness.share) for each in found]


def _parts(submission: Submission, language: str) -> list[Part]:
    files = (file for file in submission.files if file.language == language)
    parts = (part for file in files for part in outline(file.source, file.text))
    return list({part.shape: part for part in parts}.values())


@cache
def _public(language: str) -> dict[str, _Work]:
    """Return the rules that every student can read."""
    python = [Path(getfile(technique)) for technique in TECHNIQUES.values()]
    sources = {
        "shipped": python if language == ".py" else [ROOT / "rules" / "minesweeper.clp"],
        "tutorial": [TUTORIAL / f"mine{language}.txt"],
    }
    return {
        name: _Work.of(
            [part for path in paths for part in outline(language, path.read_text("utf-8"))]
        ).without(_fragments(skeleton(language)))
        for name, paths in sources.items()
    }


def _fragments(parts: Iterable[Part]) -> Fragments:
    return Counter(hash(each) for part in parts for each in _fragments_of(part.shape))


def _fragments_of(shape: Shape) -> Iterator[Shape]:
    if any(branch.branches for branch in shape.branches):
        yield _top(shape, _LEVELS)
        for branch in shape.branches:
            yield from _fragments_of(branch)


def _top(shape: Shape, levels: int) -> Shape:
    return Shape.of(shape.label, [_top(each, levels - 1) for each in shape.branches if levels])


def _weights(works: Sequence[_Work]) -> dict[int, float]:
    """Weigh each fragment: 1 if at most two files have it, and less the more files do."""
    different = {frozenset(work.fragments) for work in works}  # Many copies do not make it usual.
    files = Counter(fragment for fragments in different for fragment in fragments)
    everyone = 2 * len(different)
    return {each: log(everyone / n) / log(everyone / 2) for each, n in files.items() if n > 2}


def _share(first: _Work, second: _Work, weights: Mapping[int, float]) -> float:
    """Return how much of the smaller work is in the other, or 0 if that does not stand out."""

    def weight(fragments: Fragments) -> float:
        return sum(n * weights.get(each, 1) for each, n in fragments.items())

    shared = weight(first.fragments & second.fragments)
    if shared < _LEAST_WEIGHT:
        return 0
    share = shared / min(weight(first.fragments), weight(second.fragments))
    return share if share >= _LEAST_SHARE and shared * share**2 >= _LEAST_WEIGHT else 0


def _side_by_side(first: _Work, second: _Work) -> list[tuple[str, str]]:
    """Pair each part with the one most like it. The parts that have no partner come last."""
    left, right = ({part.text: _fragments([part]) for part in w.parts} for w in (first, second))
    alike = [
        (-(left[a] & right[b]).total() / ((left[a] | right[b]).total() or 1), a, b)
        for a in left
        for b in right
    ]
    partner: dict[str, str] = {}
    for score, a, b in sorted(alike):
        if score < -0.2 and a not in partner and b not in partner.values():
            partner[a] = b
    pairs = [(a, partner[a]) for a in left if a in partner]
    pairs += [(a, "") for a in left if a not in partner]
    return pairs + [("", b) for b in right if b not in partner.values()]
