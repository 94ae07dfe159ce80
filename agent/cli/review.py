"""Judge each click of a recorded game: certain, a guess, or a mistake."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from agent.cli import arguments, inputs
from agent.cli.output import (
    BAD_INPUT,
    DONE,
    NEGATIVE,
    complain,
    error_record,
    plain,
    progress,
    remark,
    show,
    show_json,
)
from agent.errors import BadInput
from agent.files import read_start
from agent.formats.registry import Input
from agent.formats.replay import REPLAYS, SIGNED_WITHIN
from agent.game.replay import Replay
from agent.play.session import Session
from agent.review import Review, player_revealed, recorded, review, words
from agent.review.judge import BLUNDER, FORCED, NEEDLESS, JudgedClick
from agent.views.terminal import draw, window_around
from rules.kit.words import count, joined, listing

EXAMPLES = """
minesweeper review game.rawvf
minesweeper review game.rawvf --explain  # draw the board at every guess
minesweeper review replays/  # one line for each game
"""

_EXTENSIONS = joined([f".{format.name}" for format in REPLAYS])
_NO_REPLAY = f"there is no replay here. Replays are {_EXTENSIONS} files"
_LISTED = {NEEDLESS: "Needless guesses", BLUNDER: "Other blunders", FORCED: "Forced guesses"}


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help=f"{_EXTENSIONS} files, or directories"
    )
    parser.add_argument(
        "--explain", action="store_true", help="review each game in full, and draw every guess"
    )
    names = [format.name for format in REPLAYS]
    parser.ambiguous.add_argument(
        "--format", choices=names, help="the format of a file that has no extension"
    )
    arguments.add_budget(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    sources = _replays(args)
    several = len(sources) > 1 or any(map(os.path.isdir, args.paths))
    width = max(len(plain(source.label)) for source in sources)
    status, outcomes, missed = DONE, Counter[str](), Counter[str]()
    with progress("Reviewing", len(sources)) as advance:
        for label, path in sources:
            try:
                found = review(_game(path, args), args.budget)
            except BadInput as error:
                complain(error)
                if args.json:
                    show_json(error_record(label, error))
                status = BAD_INPUT
                continue
            finally:
                advance(1)
            in_full = not args.json and (args.explain or not several)
            if args.json:
                show_json({"file": label, **found.to_json()})
            elif not in_full:
                show((plain(label).ljust(width), "bold"), f"  {_summary_line(found)}")
            else:
                _show(found, label, args.explain)
                if several:
                    show()
            for caution in () if in_full else found.game.cautions:
                remark(f"{label}: {caution}")
            if not found.exact:
                status = max(status, NEGATIVE)
                remark(
                    f"{label}: counting was over its budget for some clicks. Try a larger --budget."
                )
            outcomes[found.outcome] += 1
            missed += found.missed
    if several and outcomes and not args.json:
        _show_totals(outcomes, missed)
    return status


def show_played(session: Session) -> None:
    """Print the review of a game just played, if the player revealed a square in it."""
    if player_revealed(session):
        _show(review(recorded(session), session.options.budget), "Review", explain=False)


def _replays(args: Namespace) -> list[inputs.Source]:
    """Return the replays among the paths. Name the other files of a directory in a note."""
    found, others = list[inputs.Source](), list[inputs.Source]()
    for source in inputs.sources(args.paths):
        wanted = source.path in args.paths or args.format or _is_replay(source.path)
        (found if wanted else others).append(source)
    if not found:
        raise BadInput.at(", ".join(args.paths), None, _NO_REPLAY)
    if others:
        remark(
            f"Only replays are reviewed. Skipped: {listing([source.label for source in others])}"
        )
    return found


def _is_replay(path: str) -> bool:
    try:
        file = Input(path, read_start(path, SIGNED_WITHIN) if os.path.isfile(path) else b"")
    except BadInput:
        file = Input(path, b"")
    return any(format.recognise(file) for format in REPLAYS)


def _game(path: str, args: Namespace) -> Replay:
    if os.path.isdir(path):
        raise BadInput.at(path, None, _NO_REPLAY)
    for game in inputs.reading(path, args).games:
        return game
    cause = "it holds a board but no clicks, so there is no game to review. Use `analyse` for it"
    raise BadInput.at(path, None, cause)


def _summary_line(found: Review) -> str:
    score = found.score
    time = "" if score.seconds is None else f"{score.seconds:.2f} s"
    verdict = found.verdict
    if found.fatal and (earlier := sum(not click.hit for click in found.of_kind(NEEDLESS))):
        verdict += f" You survived {words.guesses(earlier, NEEDLESS)}."
    return f"{found.outcome:10} {time:>9}  3BV {score.bbbv:<4} {verdict}"


def _show_totals(outcomes: Counter[str], missed: Counter[str]) -> None:
    ends = ", ".join(f"{amount:,} {outcome}" for outcome, amount in outcomes.most_common())
    show((f"\n{count(outcomes.total(), 'game')}", "bold"), f": {ends}.")
    ranked = ", ".join(f"{name} ({count(times, 'time')})" for name, times in missed.most_common())
    show(("Techniques missed most", "bold"), f": {ranked or 'none'}.")


def _show(found: Review, label: str, explain: bool) -> None:
    show((found.verdict, "bold"))
    show((f"{label}: {words.about(found.game)}", "dim"))
    for caution in found.cautions:
        show(caution)
    if fatal := found.fatal:
        show()
        _draw(found, fatal)
        if fatal.mistake:
            show(found.why(fatal))
    survived = [click for click in found.clicks if click is not fatal]
    for kind, title in _LISTED.items():
        _list(found, title, [click for click in survived if click.kind == kind], explain)
    show()
    show("\n".join(found.summary))


def _list(found: Review, title: str, clicks: Sequence[JudgedClick], boards: bool) -> None:
    if clicks:
        show((f"\n{title}", "bold"))
    for click in clicks:
        made = found.game.turns[click.step].click
        when = f"At {made.seconds:.2f} s: " if made and made.seconds is not None else ""
        show("  ", (when, "dim"), found.why(click))
        if boards:
            _draw(found, click)


def _draw(found: Review, click: JudgedClick) -> None:
    position, lesson = found.game.seen_before(click.step), click.refuted or click.missed
    marks = dict.fromkeys(click.safe, "S")
    if click.had_better and click.best is not None:
        marks.setdefault(click.best, "G")
    marks[click.square] = "X"
    used = lesson.numbers if lesson else []
    show(draw(position, marks, used, window_around(position, [click.square])))
    legend = {"X": "X your click", "S": "S safe", "G": "G the safest guess"}
    keys = [text for mark, text in legend.items() if mark in marks.values()]
    if used:
        keys.append("[ ] numbers used")
    show((", ".join(keys), "dim"))
