"""A move that an analysis offers. It is apart from `guesses`, which loads the whole guesser."""

from typing import NamedTuple

MOST_CANDIDATES = 20
BEST, FINE, WORSE = "best", "fine", "worse"  # the verdicts on a guess


class _CandidateTuple(NamedTuple):
    row: int
    col: int
    safety: float
    why: str
    wins: int | None = None


class Candidate(_CandidateTuple):
    """A square to reveal. If it was searched, `wins` is how many layouts best play wins.

    It unpacks as a tuple of five, without `idea` and `score`.
    """

    idea: str
    score: float

    def scored(self, idea: str, score: float) -> "Candidate":
        self.idea, self.score = idea, score
        return self

    def to_json(self) -> dict[str, object]:
        known = {key: value for key, value in self._asdict().items() if value is not None}
        return known | vars(self)
