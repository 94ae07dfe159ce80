"""Chooses among the readings of some lines, and says what it assumed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from agent.errors import BadInput, Note, Remedy
from agent.formats.lines import DIGITS, TextFile
from agent.formats.options import ReadOptions, spelt
from agent.formats.text import fit
from agent.formats.text.fit import FITS, MISFIT, NUMBERS_FIT
from agent.formats.text.marks import EMPTY
from agent.formats.text.rows import filled
from agent.formats.text.symbols import KNOWN, PLAIN, Key, keys
from agent.formats.text.tables import Sheet, by_words, not_a_square, sheets
from agent.formats.text.wrapping import Draft
from agent.game.minefield import Puzzle
from agent.game.position import check_size
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import listing

_MARGIN = 2  # a reading that costs no more than this beyond the best is worth a word
_PLAIN_BONUS = 0.5
_UNLIKELY = 3
_WORDS = {"hidden": "a hidden square", "flag": "a flag", "mine": "a mine", "safe": "a safe square"}


class Candidate(NamedTuple):
    level: int
    cost: float
    sheet: Sheet
    key: Key
    board: Puzzle | BadInput


class Choice(NamedTuple):
    board: Puzzle
    notes: list[Note]
    best: Candidate


def choose(
    file: TextFile, drafts: Sequence[Draft], options: ReadOptions, cols: int | None = None
) -> Choice:
    """`cols` is from a header, if there is one."""
    drafts = [draft for draft in drafts if filled(draft.lines)]
    if not drafts:
        raise file.error(file.first, "there is no row of squares")
    if "" in options.symbols:
        options = replace(options, symbols={**options.symbols, EMPTY: options.symbols[""]})
    known = (KNOWN.keys() | options.symbols.keys()) - {""}
    found = [
        sheet for draft in drafts for sheet in sheets(draft, known) if _as_promised(sheet, cols)
    ]
    for sheet in found[:1]:
        with file.blaming(sheet.draft.lines[0]):
            check_size(*min((each.shape for each in found), key=lambda s: s[0] * s[1]), 0)
    tried = sorted(_candidates(found, options), key=lambda each: (each.level, each.cost))
    if not tried:
        raise _unreadable(file, drafts, found, known, cols)
    best, lines = tried[0], tried[0].sheet.draft.lines
    if isinstance(best.board, BadInput):
        with file.blaming(lines[0], lines):
            raise best.board
    rivals = _rivals(tried, options)
    if rivals and rivals[0][:3] == (FITS, best.cost, best.sheet):
        raise _tie(file, [best, *rivals])
    return Choice(best.board, _notes(file, [best, *rivals], options), best)


def _as_promised(sheet: Sheet, cols: int | None) -> bool:
    draft = sheet.draft
    sizes = sorted(draft.sizes)
    agrees = sizes == sorted(sheet.shape) or (len(sizes) < 2 and set(sizes) <= set(sheet.shape))
    return agrees and {cols, draft.width} <= {None, sheet.shape[1]}


def _candidates(found: list[Sheet], options: ReadOptions) -> Iterator[Candidate]:
    """Cheapest first, until the rest could not rival one that fits."""
    named = {symbol for sheet in found for symbol in sheet.used & options.symbols.keys()}
    pairs = [
        (sheet.draft.cost + 2 * _UNLIKELY * len(named - sheet.used) + key.cost, sheet, key)
        for sheet in found
        for key in keys(sheet.used, options.symbols, options.format)
    ]
    enough = float("inf")
    for cost, sheet, key in sorted(pairs, key=lambda pair: pair[0]):
        cost -= _PLAIN_BONUS * key.plain
        if cost <= enough and (each := _tried(cost, sheet, key, options)):
            if each.level == FITS:
                enough = min(enough, each.cost + _margin(options))
            yield each


def _margin(options: ReadOptions) -> float:
    """Whoever gives a total has a position in mind, and is told of one that is less likely."""
    return _MARGIN + 0.5 * (options.mines is not None)


def _tried(cost: float, sheet: Sheet, key: Key, options: ReadOptions) -> Candidate | None:
    total = options.mines if sheet.draft.total is None else sheet.draft.total
    judge = _as_minefield if key.field else _as_position
    if not (verdict := judge(sheet, key, total, options)):
        return None
    level, extra, board = verdict
    if level == MISFIT and sheet.guessed and "" not in options.symbols:  # a short row, rather
        return None
    return Candidate(level, cost + extra, sheet, key, board)


_Verdict = tuple[int, float, Puzzle | BadInput] | None


def _as_minefield(sheet: Sheet, key: Key, total: int | None, options: ReadOptions) -> _Verdict:
    try:
        board = fit.minefield(sheet.cells, sheet.shape[1], key)
    except BadInput as error:
        return MISFIT, 0, error
    if total and not board.mine_ids and options.format != "grid":
        return None
    crowded = 2 * len(board.mine_ids) >= len(sheet.cells)
    if total not in (None, len(board.mine_ids)) or options.cut:
        return FITS if key.plain else NUMBERS_FIT, _UNLIKELY, board
    return FITS, 0.5 * crowded, board


def _as_position(sheet: Sheet, key: Key, total: int | None, options: ReadOptions) -> _Verdict:
    board, cut = fit.position(sheet.cells, sheet.shape[1], key), options.cut or frozenset()
    meanings = {s: m for s, m in key.meanings.items() if s not in options.symbols}
    asked = cut or options.symbols or options.format == "position"
    if set(key.meanings.values()) <= DIGITS and not asked and (total is None or not key.plain):
        return None
    if sheet.guessed and meanings.get("") == "hidden":
        return None
    zeros = {symbol for symbol, meaning in meanings.items() if meaning == "0" != symbol}
    extra: float = _UNLIKELY * fit.unopened(board, sheet.cells, zeros)
    if extra and "" in zeros:
        return None
    nothing_to_ask = total == board.status.count(FLAGGED_MINE) and UNKNOWN in board.status
    extra += (nothing_to_ask and not (key.plain and (total or asked))) or (
        total is None and max(board.status) < 0
    )
    if total is None and meanings.get("#") == "hidden":  # puzzle sites write it for a mine
        extra += 1.75
    level = fit.level(board, total, cut)
    if sheet.draft.total is not None:
        try:
            board = replace(board, mines=total, cut=cut)
        except BadInput:
            return None
    return level, extra, board


def _rivals(tried: list[Candidate], options: ReadOptions) -> list[Candidate]:
    """Other boards that fit as well as the best, and cost little more."""
    best, rivals = tried[0], list[Candidate]()
    for each in tried[1:]:
        near = each.level == best.level != MISFIT and each.cost <= best.cost + _margin(options)
        if near and all(each.board != other.board for other in (best, *rivals)):
            rivals.append(each)
    return rivals[:3]


def _tie(file: TextFile, everyone: list[Candidate]) -> BadInput:
    remedies = [remedy for each in everyone for remedy in _remedies(each, everyone)]
    if everyone[0].key.field != everyone[1].key.field:
        remedies.append(Remedy("mines", "N", "may settle it with the total"))
        remedies.append(Remedy("format", "grid", "takes any such file for a minefield"))
    ways = " or ".join(_assumed(each, everyone) or "it as it stands" for each in everyone[:2])
    return file.error(everyone[0].sheet.draft.lines[0], f"it fits both with {ways}", *remedies)


def _notes(file: TextFile, everyone: list[Candidate], options: ReadOptions) -> list[Note]:
    best, *rivals = everyone
    meanings = best.key.meanings
    doubted = _differing(best, rivals) | {""} & best.sheet.used
    if best.key.cost >= 1 or (best.level != FITS and not best.key.plain):
        doubted |= {s for s in meanings if len(KNOWN.get(s, ())) > 1 or s == "1" != meanings[s]}
    doubted = {s for s in doubted - options.symbols.keys() if meanings[s] != s}
    remedies = [remedy for each in rivals for remedy in _remedies(each, everyone)]
    if doubted and not remedies:
        value = spelt({symbol.strip(EMPTY): meanings[symbol] for symbol in sorted(doubted)})
        remedies = [Remedy("symbols", value, "is the form in which to change that")]
    said = [*best.sheet.draft.taken, *_meanings(best.key, doubted)]
    rows, cols = best.sheet.shape
    cause = f"took {listing(said)}" if said else f"read it as {rows} x {cols}"
    shapes = {best.sheet.shape}
    for each in rivals:
        if each.sheet.shape not in shapes and not _remedies(each, everyone):
            shapes.add(each.sheet.shape)
            taken = [what for what in each.sheet.draft.taken if what not in said]
            cause += "; it also fits as {} x {}".format(*each.sheet.shape)
            cause += f", with {listing(taken)}" if taken else ""
    return [file.note(None, cause, *remedies)] if said or rivals else []


def _differing(one: Candidate, others: Iterable[Candidate]) -> set[str]:
    meanings = one.key.meanings
    return {s for o in others for s, m in meanings.items() if o.key.meanings.get(s, m) != m}


def _meanings(key: Key, symbols: Iterable[str]) -> list[str]:
    return [
        f"{repr(symbol) if symbol.strip(EMPTY) else 'a blank'} for {_WORDS.get(meaning, meaning)}"
        for symbol in sorted(symbols)
        for meaning in [key.meanings[symbol]]
    ]


def _assumed(one: Candidate, everyone: list[Candidate]) -> str:
    said = [*one.sheet.draft.taken, *_meanings(one.key, _differing(one, everyone))]
    return listing(said) if said else ""


def _remedies(one: Candidate, everyone: list[Candidate]) -> list[Remedy]:
    """What makes this the reading that is taken, if symbols can."""
    best = everyone[0]
    symbols = _differing(one, everyone if one is best else [best])
    symbols |= {s for s in one.sheet.used - best.sheet.used if s not in DIGITS}
    if not symbols or not best.sheet.used - DIGITS <= one.sheet.used:
        return []
    value = spelt({symbol.strip(EMPTY): one.key.meanings[symbol] for symbol in sorted(symbols)})
    if one.sheet.shape != best.sheet.shape:
        effect = "reads it as {} x {}".format(*one.sheet.shape)
    elif any(each.key.field != one.key.field for each in everyone):
        effect = f"reads it as a {'minefield' if one.key.field else 'position'}"
    else:
        effect = "reads it that way" if one is best else "reads it another way that fits"
    return [Remedy("symbols", value, effect)]


def _unreadable(
    file: TextFile, drafts: Sequence[Draft], found: list[Sheet], known: set[str], cols: int | None
) -> BadInput:
    """The first fault of the lines that come nearest to being a board."""
    usual = [by_words(draft) for draft in drafts]
    faults = [list(islice(sheet.faults(known, cols), 20)) for sheet in usual]
    sound = [s for s, f in zip(usual, faults) if not f and any(s.rows == o.rows for o in found)]
    if sheet := next((each for each in sound if not each.used <= DIGITS), None):
        strange = sheet.used - PLAIN or sheet.used - DIGITS
        if "m" in sheet.used:
            return file.error(
                sheet.draft.lines[0], "rows with m and H need a header WIDTHxHEIGHTxMINES above"
            )
        line, row = next((n, r) for n, r in zip(sheet.draft.lines, sheet.rows) if strange & set(r))
        cause, remedies = not_a_square(row, strange)
        return file.error(line, cause, *remedies)
    if faults[0]:
        line, cause, remedies = min(filter(None, faults), key=len)[0]
        return file.error(line, cause, *remedies)
    cause = "there are only numbers; mark mines *, or hidden squares ?"
    return file.error(usual[0].draft.lines[0], cause)
