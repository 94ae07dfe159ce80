"""From a file to its boards: one for each run of rows, or for each size line in a run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from agent.errors import BadInput, Note, Remedy
from agent.formats.lines import PATIENCE, TextFile, TextLine, whole_number
from agent.formats.options import ReadOptions
from agent.formats.registry import Reading
from agent.formats.text.choice import Choice, choose
from agent.formats.text.fit import FITS
from agent.formats.text.labels import column_labels
from agent.formats.text.lists import listed
from agent.formats.text.marks import unmarked
from agent.formats.text.rows import SIZE, Run, filled, runs, shaped_like
from agent.formats.text.wrapping import Draft, unlabelled, unwrapped
from agent.game.minefield import Minefield
from agent.game.position import Position, check_size

_WORD = re.compile(r"\b(?!false|true)[a-z]{4,} [a-z]")
_TEXT = "took this for text, and not for squares"
_TOTAL = re.compile(r"(?i)\bmines?\W? *[:=] *(\d{1,6})\b|\b(\d{1,6}) +mines\b")


def read(file: TextFile, options: ReadOptions) -> Reading:
    found, notes = runs(file, options.symbols), list[Note]()
    lists = list(islice(listed(file), PATIENCE))
    inside = {number for span, _ in lists for number in span}
    if lists and all(run.solid <= inside for run in found):
        choices = [choose(file, [Draft(lines)], options) for _, lines in lists]
    else:
        found, notes = _boards_among(file, found, options)
        choices = [choice for run in found for choice in _read_run(file, run, options)]
    notes += [note for choice in choices for note in choice.notes]
    boards = [choice.board for choice in choices]
    lacking = any(isinstance(board, Position) and board.mines is None for board in boards)
    if lacking and options.mines is None and (said := _TOTAL.search(file.whole, 0, 10**5)):
        remedy = Remedy("mines", said[1] or said[2], "uses it, if it counts the flagged ones too")
        notes.append(file.note(None, f"did not take {said[0]!r} for the total", remedy))
    return Reading(boards, notes)


def _boards_among(
    file: TextFile, found: list[Run], options: ReadOptions
) -> tuple[list[Run], list[Note]]:
    if all(len(filled(run.lines)) == 1 and _WORD.search(run.lines[0].bare) for run in found):
        cause = "there is no header such as 30x16x99, and no row of squares"
        raise file.error(file.first, cause)
    # Among prose, a stray line may pass for a row.
    weights = [_weight(run) for run in found]
    kept = [run for run, weight in zip(found, weights) if weight >= min(max(weights), 3)]
    notes = [
        file.note(filled(run.lines)[0], _TEXT)
        for run, weight in zip(found, weights)
        if weight < min(max(weights), 3) and (run.sure or len(filled(run.lines)) > 1)
    ]
    kept = [_with_slips(run) for run in kept]
    notes += [file.note(line, _TEXT) for run in kept for line in _framed_alike(file, run)]
    for before, after in pairwise(kept):
        between = file.raw[filled(before.lines)[-1].number : filled(after.lines)[0].number - 1]
        if all(text.strip() for text in between) and before.below:  # no gap: it is a bad row
            choose(file, [Draft([*before.lines, before.below])], options)
            raise file.error(before.below, "this line breaks the rows; a comment starts with #")
    return kept, notes[:5]


def _weight(run: Run) -> int:
    """Rows of the common symbols beat other rows, which beat a lone line of digits or dashes."""
    rows = filled(run.lines)
    if len(rows) == 1 and (not run.solid or re.fullmatch(r"[\d./: ]+", rows[0].bare)):
        return 1 if run.sure else 0
    return 3 if run.solid else 2


def _with_slips(run: Run) -> Run:
    """A row with slips in it must not pass for a title."""
    rows = filled(run.lines)
    above, below = (
        [TextLine(line.number, unmarked(line.text))]
        if line and row.bare.strip("-") and shaped_like(line, row) and not column_labels(line, True)
        else []
        for line, row in [(run.above, rows[0]), (run.below, rows[-1])]
    )
    sure = run.sure | {line.number for line in above + below}
    return replace(run, lines=[*above, *run.lines, *below], sure=sure)


def _framed_alike(file: TextFile, run: Run) -> Iterator[TextLine]:
    """Text right beside the rows that begins with the same bar or bracket as they do."""
    rows = filled(run.lines)
    for line, row in [(run.above, rows[0]), (run.below, rows[-1])]:
        start = file.raw[row.number - 1].lstrip()[:1]
        beside = line and abs(line.number - row.number) == 1 and not column_labels(line, True)
        if line and beside and start in "|[(>:" and line.text.lstrip().startswith(start):
            yield line


def _read_run(file: TextFile, run: Run, options: ReadOptions) -> list[Choice]:
    """A first line of two numbers may be a size or a row."""
    drafts = unwrapped(file, run)
    sized = [d for d in drafts if len(d.sizes) < 2 and SIZE.fullmatch(filled(d.lines)[0].bare)]
    if options.format == "contest":
        return _first_sized(file, sized or drafts, options)
    labelled = [each for draft in drafts for each in unlabelled(draft, run)]
    if not sized:
        return [_one(file, labelled, options)]
    try:
        grids = _first_sized(file, sized, options)
    except BadInput:
        with suppress(BadInput):
            return [_one(file, labelled, options)]
        if all(len(line.cells()) == 2 for line in filled(run.lines)) and sized[0].taken:
            return [_one(file, labelled, options)]
        raise
    try:
        one = _one(file, [draft for draft in labelled if not draft.taken], options)
    except BadInput:
        return grids
    best = max((choice.best for choice in grids), key=lambda each: (each.level, each.cost))
    no_total = isinstance(one.board, Position) and options.mines is None
    if no_total and isinstance(best.board, Minefield):
        return grids
    if (options.format or sized[0].taken) and one.best.level == FITS:
        return [one]
    equals = (one.best.key.plain and best.key.plain) or abs(one.best.cost - best.cost) < 1
    if one.best.level != best.level or not equals:
        return [one] if one.best[:2] < best[:2] else grids
    raise file.error(
        filled(sized[0].lines)[0],
        "is this line the size, or a row of two squares?",
        Remedy("format", "contest", "reads it as the size"),
        Remedy("format", "grid" if one.best.key.field else "position", "reads it as a row"),
    )


def _one(file: TextFile, drafts: list[Draft], options: ReadOptions) -> Choice:
    choice = choose(file, drafts, options)
    lines = choice.best.sheet.draft.lines
    gaps = [i for i in range(1, len(lines)) if lines[i].number > lines[i - 1].number + 1]
    in_blocks = gaps and all(end - start > 1 for start, end in pairwise([0, *gaps, len(lines)]))
    if not in_blocks or options.format:
        return choice
    if isinstance(choice.board, Minefield) and choice.board.mine_ids:
        cause = "after the gap, is this a second grid? If so, put a line ROWS COLS above each"
        raise file.error(lines[gaps[0]], cause, Remedy("format", "grid", "reads them as one"))
    note = file.note(lines[gaps[0]], "took the rows on both sides of the gap for one board")
    return choice._replace(notes=[*choice.notes, note])


def _first_sized(file: TextFile, drafts: list[Draft], options: ReadOptions) -> list[Choice]:
    errors = []
    for draft in drafts:
        try:
            first, *rest = _sized(file, draft.lines, options)
        except BadInput as error:
            errors.append(error)
            continue
        said = [file.note(None, f"took {each}") for each in draft.taken if "size" not in each]
        return [first._replace(notes=said + first.notes), *rest]
    raise errors[0]


def _sized(file: TextFile, lines: list[TextLine], options: ReadOptions) -> list[Choice]:
    """Grids that each follow a line `ROWS COLS`, up to `0 0` or the end."""
    choices: list[Choice] = []
    lines, index = filled(lines), 0
    while index < len(lines):
        header = lines[index]
        if not (size := SIZE.fullmatch(header.bare)):
            cause = "a size line, ROWS COLS, belongs here; is the one above right?"
            raise file.error(header, cause)
        rows, cols = whole_number(size[1]), whole_number(size[2])
        if (rows, cols) == (0, 0) and choices:
            if index + 1 < len(lines):
                raise file.error(lines[index + 1], "the file goes on after its closing 0 0")
            break
        with file.blaming(header):
            check_size(rows, cols, 0)
        grid = lines[index + 1 : index + 1 + rows]
        if len(grid) < rows:
            raise file.error(header, f"the header says {rows} rows, but the grid has {len(grid)}")
        choices.append(choose(file, [Draft(grid)], options, cols))
        index += 1 + rows
    return choices
