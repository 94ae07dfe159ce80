"""Tell a student what to do next."""

from collections.abc import Iterator
from typing import NamedTuple

from agent.check.exam import EXTRA
from agent.check.marking import Marks, Scheme, StudentMarks
from agent.check.report import ExampleMove, Extension, Report, TooSlow
from rules.kit.words import count, joined, listing

_SLOW = 0.1  # Advise on speed if the earned fields lose more than this part of their points.
_FINISH = "Make the rules finish in time"
_WHY_LATE = "A rule never stops, or it tries far too many combinations of squares."


class Advice(NamedTuple):
    title: str
    detail: str
    lesson: ExampleMove | None = None


def advice_for_student(row: StudentMarks, scheme: Scheme) -> list[Advice]:
    """Return at least one piece of advice. The first is the student's next step."""
    if row.marks:
        return advice_for_file(row.marks, scheme)
    return [Advice(row.submission.advice, "Then your work can be marked.")]


def advice_for_file(marks: Marks, scheme: Scheme) -> list[Advice]:
    """Return advice on mistakes first, and then on gaps, with the most costly gap first."""
    if isinstance(marks.error, TooSlow):
        return [Advice(_FINISH, _WHY_LATE)]
    if not marks.report:
        detail = "To see whether your file runs, give it to `minesweeper check`."
        return [Advice("Fix the error that stops the file", detail)]
    lacking = sorted(_advice_on_gaps(marks, marks.report, scheme), key=lambda each: -each[0])
    found = [*_advice_on_mistakes(marks.report), *(step for _, step in lacking)]
    return found or [Advice("Nothing is left to fix", "Every check passes.")]


def _advice_on_mistakes(report: Report) -> Iterator[Advice]:
    if wrong := [helper for helper in report.helpers if helper.verdict == "wrong"]:
        detail = " ".join(f"{helper.name}: {helper.why}." for helper in wrong)
        yield Advice(f"Get {joined([helper.name for helper in wrong])} right", detail)
    if rules := [found.culprit for found in report.counterexamples]:
        detail = "It leads to a move that is not certain. The counterexample is a field it loses."
        yield Advice(f"Fix the unsound {listing([f'rule {rule}' for rule in rules])}", detail)


def _advice_on_gaps(marks: Marks, report: Report, scheme: Scheme) -> Iterator[tuple[float, Advice]]:
    """Yield each piece of advice with the points that following it would gain."""
    most = scheme.most
    fields = [score for score in marks.scores if not score.question.waived]
    earned = [score for score in fields if not score.withheld]
    late = [score for score in fields if score.answer.overrun]
    each_field = (most.tests + most.performance) / (len(fields) or 1)
    if late:
        names = listing([score.question.name for score in late])
        detail = f"The time ran out on {names} ({late[0].answer.overrun}). {_WHY_LATE}"
        yield len(late) * each_field, Advice(_FINISH, detail)
    unsolved = len(fields) - len(earned) - len(late)
    if report.extension and scheme.forbidden(report.borrows):
        yield most.total, _next_stall(report.extension)
    elif not report.counterexamples and (step := _next_technique(marks, report, scheme)):
        if not unsolved:
            step = step._replace(detail=f"{step.detail} You lost no points for this.")
        yield unsolved * each_field, step
    supplied = [helper.name for helper in report.helpers if helper.verdict == "supplied"]
    if supplied and most.helpers:
        detail = "Go through the list of ids, and make the move on each square."
        cost = most.helpers * len(supplied) / len(report.helpers)
        yield cost, Advice(f"Write your own {joined(supplied)}", detail)
    slow = sum(1 - score.speed for score in earned) / (len(earned) or 1)
    if slow > _SLOW and most.performance:
        worst = max(earned, key=lambda score: score.slowness or 0)
        detail = (
            f"On {worst.question.name} your rules take {worst.slowness:.0f} times as long as the "
            "shipped rules. `minesweeper solve --profile` shows where the time goes."
        )
        cost = slow * len(earned) / len(fields) * most.performance
        yield cost, Advice("Make the rules faster", detail)


def _next_technique(marks: Marks, report: Report, scheme: Scheme) -> Advice | None:
    """Return advice on the first technique whose puzzles the file does not all solve."""
    borrowed = scheme.forbidden(report.borrows) or sorted(
        {n for s in marks.scores for n in scheme.forbidden(s.answer.borrows, s.question.needs)}
    )
    for technique, rung in report.ladder.items():
        lent = technique in scheme.allow
        if (done := rung.solved if lent else rung.own) == rung.total:
            continue
        score = f"Your own rules solve {done} of the {count(rung.total, 'puzzle')} for {technique}."
        if borrowed and rung.solved > done:
            detail = f"{score} Fields won by borrowing {listing(borrowed)} earn no points."
            return Advice(f"Stop borrowing, and learn {technique}", detail, rung.lesson)
        leave = " You may borrow the built-in one." if lent else ""
        leave += " It is extra: the assignment does not ask for it." * (technique == EXTRA)
        return Advice(f"{'Finish' if done else 'Learn'} {technique}", score + leave, rung.lesson)
    if borrowed:
        return Advice(
            "Stop borrowing", f"Fields won by borrowing {listing(borrowed)} earn no points."
        )
    if report.missed:
        return Advice(
            "Find the moves that are left",
            "Your rules stop while a certain move is left.",
            report.missed,
        )
    return None


def _next_stall(extension: Extension) -> Advice:
    """Return advice for a file that adds to the built-in rules, and so means to borrow them."""
    ended, stalls = len(extension.ended), len(extension.stalls)
    detail = (
        f"Your added rules end {ended} of the {count(stalls, 'stall')} of the rules that you "
        "inherit. If this is coursework, do not inherit: a field won by built-in rules earns no "
        "points."
    )
    title = "End more stalls" if ended < stalls else "Every stall is ended"
    return Advice(title, detail, extension.lesson)


def about_extension(report: Report, extension: Extension) -> Iterator[str]:
    """Say of each added rule whether it is sound, and which stalls it ends."""
    yield (
        "Without trying all combinations, the inherited rules stall on "
        f"{count(len(extension.stalls), 'field')} where a move is still certain."
    )
    for rule in extension.added:
        ended = [stall.name for stall in extension.stalls if rule in stall.ended_by]
        faults = [found for found in report.counterexamples if rule in found.blame.suspects]
        if any(found.culprit == rule for found in faults):
            yield f"{rule} is unsound."
        elif faults or any(rule in found.others for found in report.counterexamples):
            yield f"{rule} may be unsound, as it takes part in a wrong move."
        elif rule in report.never_fired:
            yield f"{rule} never fired, so it was not tested."
        elif ended:
            yield f"{rule} is sound, and ends {count(len(ended), 'stall')}: {listing(ended)}."
        else:
            yield f"{rule} is sound, but ends no stall."
