"""Judge each click of a recorded game: certain, a guess, or a mistake."""

import os
import re
from argparse import Namespace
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
from agent.cli.practice import show_lesson
from agent.errors import BadInput
from agent.files import make_directory, read_start
from agent.formats.reading import load
from agent.formats.registry import Input
from agent.formats.replay import REPLAYS, SIGNED_WITHIN
from agent.formats.writing import save
from agent.game.replay import Replay
from agent.play.session import Session
from agent.review import Review, player_revealed, recorded, review, words
from agent.review.judge import GUESSES, JudgedClick
from agent.review.moments import Pause, WrongFlag
from agent.review.plan import Plan
from agent.views.terminal import draw, window_around
from rules.kit.words import count, joined, listing

EXAMPLES = """
minesweeper review game.rawvf
minesweeper review game.rawvf --explain  # draw the board at every guess
minesweeper review replays/  # one line for each game, and what to practise
minesweeper review replays/ --practice mistakes  # then: minesweeper play mistakes
"""

_EXTENSIONS = joined([f".{format.name}" for format in REPLAYS])
_NO_REPLAY = f"there is no replay here. Replays are {_EXTENSIONS} files"


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help=f"{_EXTENSIONS} files, or directories"
    )
    parser.add_argument(
        "--explain", action="store_true", help="review each game in full, and draw every guess"
    )
    parser.add_argument(
        "--practice", metavar="DIR", help="save the position of each mistake in DIR, to play later"
    )
    arguments.add_force(parser)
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
    status, plan, saved, stems = DONE, Plan(), 0, _stems(sources)
    with progress("Reviewing", len(sources)) as advance:
        for label, path in sources:
            try:
                games = _games(path, args)
                several |= len(games) > 1
                for number, game in enumerate(games, start=1):
                    found, which = review(game, args.budget), f"#{number}" * (len(games) > 1)
                    _report(found, label + which, args, width if several else None)
                    status = max(status, DONE if found.exact else NEGATIVE)
                    if several and not args.json:
                        plan.add(found)
                    if args.practice:
                        saved += _save_mistakes(found, stems[path] + which.replace("#", "-"), args)
            except BadInput as error:
                complain(error)
                if args.json:
                    show_json(error_record(label, error))
                status = BAD_INPUT
            advance(1)
    if plan.outcomes:
        _show_plan(plan)
    if saved:
        remark(f"Saved {count(saved, 'position')}. To practise: minesweeper play {args.practice}")
    elif args.practice and status != BAD_INPUT:
        remark("There was no mistake, so nothing was saved to practise on.")
    return status


def _report(found: Review, label: str, args: Namespace, width: int | None) -> None:
    """Print one review. If it is one of several, `width` is that of the column of labels."""
    in_full = not args.json and (args.explain or not width)
    if args.json:
        show_json({"file": label, **found.to_json()})
    elif not in_full:
        show((plain(label).ljust(width or 0), "bold"), f"  {_summary_line(found)}")
    else:
        _show(found, label, args.explain)
        if width:
            show()
    for caution in () if in_full else found.game.cautions:
        remark(f"{label}: {caution}")
    if not found.exact:
        remark(f"{label}: counting was over its budget for some clicks. Try a larger --budget.")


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


def _games(path: str, args: Namespace) -> Sequence[Replay]:
    if os.path.isdir(path):
        raise BadInput.at(path, None, _NO_REPLAY)
    if games := inputs.reading(path, args).games:
        return games
    cause = "it holds a board but no clicks, so there is no game to review. Use `analyse` for it"
    raise BadInput.at(path, None, cause)


def _stems(sources: Sequence[inputs.Source]) -> dict[str, str]:
    """Return, by path, how the files of each game's mistakes begin."""
    names = {path: os.path.basename(path) for _, path in sources}
    if len(set(names.values())) < len(names):
        names = {path: label for label, path in sources}
    return {path: "-".join(re.findall(r"\w+", name)) or "game" for path, name in names.items()}


def _save_mistakes(found: Review, stem: str, args: Namespace) -> int:
    """Save each position, unless an earlier run has saved it. Return how many there are."""
    fields = found.mistakes()
    for number, field in enumerate(fields, start=1):
        path = os.path.join(args.practice, f"{stem}-{number:03}.mine")
        make_directory(args.practice)
        if args.force or not os.path.isfile(path) or load(path) != field:
            save(field, path, force=args.force)
    return len(fields)


def _summary_line(found: Review) -> str:
    score = found.score
    time = "" if score.seconds is None else f"{score.seconds:.2f} s"
    verdict = found.verdict
    if found.fatal and (earlier := sum(not click.hit for click in found.faults)):
        verdict += f" You survived {count(earlier, 'mistake')}."
    return f"{found.outcome:10} {time:>9}  3BV {score.bbbv:<4} {verdict}"


def _show_plan(plan: Plan) -> None:
    show((f"\n{plan.results()}", "bold"))
    if advice := plan.advice():
        show(("\nWhat to practise", "bold"))
        show("\n".join(f"  {line}" for line in advice))


def _show(found: Review, label: str, explain: bool) -> None:
    show((found.verdict, "bold"))
    show((f"{label}: {words.about(found.game)}", "dim"))
    for caution in found.cautions:
        show(caution)
    if fatal := found.fatal:
        show()
        _draw_click(fatal, found)
        if fatal.fault:
            show(found.why(fatal, proofs=False))
            _draw_proofs(fatal)
    others = [click for click in found.clicks if click is not fatal]
    lists: dict[str, Sequence[JudgedClick | Pause | WrongFlag]] = {
        "Other mistakes" if fatal and fatal.fault else "Mistakes": [c for c in others if c.fault],
        "Good guesses": [c for c in others if c.kind in GUESSES and not c.fault],
        "Wrong flags": found.wrong_flags,
        "Longest pauses": found.pauses,
    }
    for title, moments in lists.items():
        if moments:
            show((f"\n{title}", "bold"))
        for moment in moments:
            _show_moment(found, moment, explain)
    show()
    show("\n".join(found.summary))


def _show_moment(found: Review, moment: JudgedClick | Pause | WrongFlag, explain: bool) -> None:
    seconds, is_click = found.seconds_at(moment.step), isinstance(moment, JudgedClick)
    when = "" if seconds is None else f"At {seconds:.2f} s: "
    show("  ", (when, "dim"), found.why(moment, proofs=is_click and not explain))
    if explain and isinstance(moment, JudgedClick):
        _draw_click(moment, found)
        _draw_proofs(moment)
    elif explain and not isinstance(moment, JudgedClick):
        show_lesson(moment.view.position, moment.lesson)


def _draw_click(click: JudgedClick, found: Review) -> None:
    position = click.view.position if click.view else found.game.seen_before(click.step)
    marks = dict.fromkeys(click.safe, "S")
    if click.better is not None:
        marks.setdefault(click.better, "G")
    marks[click.square] = "X"
    show(draw(position, marks, (), window_around(position, [click.square])))
    legend = {"X": "X your click", "S": "S safe", "G": "G a better guess"}
    show((", ".join(text for mark, text in legend.items() if mark in marks.values()), "dim"))


def _draw_proofs(click: JudgedClick) -> None:
    if click.fault and click.view:
        show_lesson(click.view.position, click.refuted, click.missed)
