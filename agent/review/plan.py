"""Sums up the reviews of many games as a short plan of what to practise."""

import shlex
from collections import Counter

from agent.play.lessons import LOCAL_TECHNIQUES, Lesson, pattern_rank
from agent.review import Review
from agent.review.judge import FIRST, POOR, JudgedClick
from agent.review.moments import longest_pauses
from rules.kit.words import count, joined

MOST_PATTERNS = 5
_MOST_PAUSES = 20  # in one game
_PAUSES_PER_MISS = 3  # A miss can lose the game, so it counts for more than a pause.


class Plan:
    """`missed` and `paused` count by pattern, with None for a move that needs only one number."""

    def __init__(self) -> None:
        self.outcomes = Counter[str]()
        self.losses = Counter[str]()
        self.missed = Counter[str | None]()
        self.paused = Counter[str | None]()
        self.poor_guesses = self.wrong_flags = 0

    def add(self, found: Review) -> None:
        self.outcomes[found.outcome] += 1
        if fatal := found.fatal:
            judged = fatal.kind == FIRST or fatal.verdict
            self.losses["mistakes" if fatal.fault else "luck" if judged else "not judged"] += 1
        # A player often misses one move for many clicks in a row. That counts once.
        lessons = filter(None, map(_to_learn, found.faults))
        once = {(each.pattern, *sorted(each.hardest.proof.numbers)): each for each in lessons}
        self.missed.update(lesson.pattern for lesson in once.values())
        pauses = longest_pauses(found.game, found.budget, _MOST_PAUSES)
        self.paused.update(pause.lesson.pattern for pause in pauses if pause.lesson)
        self.poor_guesses += sum(click.label == POOR for click in found.clicks)
        self.wrong_flags += len(found.wrong_flags)

    @property
    def patterns(self) -> list[str]:
        """The patterns to practise, the most urgent first. Of equals, the harder comes first."""
        names = sorted(filter(None, self.missed + self.paused), key=pattern_rank, reverse=True)
        names.sort(key=lambda name: -_PAUSES_PER_MISS * self.missed[name] - self.paused[name])
        return names[:MOST_PATTERNS]

    def results(self) -> str:
        ends = ", ".join(f"{amount:,} {outcome}" for outcome, amount in self.outcomes.most_common())
        said = f"{count(self.outcomes.total(), 'game')}: {ends}."
        if self.losses:
            said += f" You lost {self.losses['luck']:,} by bad luck"
            said += f", and {self.losses['mistakes']:,} by a mistake."
        if unjudged := self.losses["not judged"]:
            said += f" The last click of {count(unjudged, 'game')} could not be judged."
        return said

    def advice(self) -> list[str]:
        """Return the lines of the plan. There are none if there is nothing to practise."""
        lines = []
        for place, name in enumerate(self.patterns, start=1):
            tallies = {"missed it": self.missed[name], "paused over it": self.paused[name]}
            did = joined([f"{what} {_times(n)}" for what, n in tallies.items() if n])
            lines.append(f"{place}. {name}: you {did}.")
        if self.patterns:
            make = f"minesweeper new --puzzle {_quoted(self.patterns[0])} --count 10 --out puzzles"
            lines.append(f"For puzzles, run `{make}`, and then `minesweeper play puzzles`.")
        if slips := self.missed[None]:
            moves = count(slips, "move")
            lines.append(f"You missed {moves} that needed only one number. Look before you guess.")
        if self.poor_guesses:
            lines.append(f"When you had to guess, you chose badly {_times(self.poor_guesses)}.")
        if self.wrong_flags:
            lines.append(f"You put down {count(self.wrong_flags, 'wrong flag')}.")
        return lines


def _to_learn(click: JudgedClick) -> Lesson | None:
    """Return the lesson of a mistake.

    If the move near the click was a hard one, a stuck player would do better to learn an easier
    pattern that was elsewhere on the board.
    """
    near = click.missed
    if not (near and near.technique not in LOCAL_TECHNIQUES and click.view):
        return near or click.refuted
    far = click.view.safe_move()
    return far if far and far.pattern else near


def _times(amount: int) -> str:
    return {1: "once", 2: "twice"}.get(amount, f"{amount:,} times")


def _quoted(name: str) -> str:
    """Quote a pattern's name for a shell. Double quotes work on Windows too."""
    return name if shlex.quote(name) == name else f'"{name}"'
