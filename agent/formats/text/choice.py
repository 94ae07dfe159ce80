"""Chooses the best reading of some lines, and says what it assumed or why there is none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from agent.errors import BadInput, Note, Remedy
from agent.formats.lines import DIGITS, EMPTY, TextFile, unknown_symbol
from agent.formats.registry import ReadOptions, format_symbols
from agent.formats.text.preferences import Broken, Prefer, rank, strong_count, when
from agent.formats.text.rows import filled
from agent.formats.text.symbols import (
    KNOWN,
    STANDARD,
    Legend,
    has_layout,
    legends,
    to_minefield,
    to_position,
    touches_hidden,
)
from agent.formats.text.tables import ADVICE, Crop, Table, by_words, name_lines, tables
from agent.game.minefield import Puzzle
from agent.game.position import check_size
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import listing

NO_BOARD = "the file has no row of squares, and no header such as 30x16x99"

_WORDS = {"hidden": "a hidden square", "flag": "a flag", "mine": "a mine", "safe": "a safe square"}
_MOST_RIVALS = 3


class Candidate(NamedTuple):
    """One reading. `board` is an error if the reading is a minefield with a wrong number."""

    table: Table
    legend: Legend
    board: Puzzle | BadInput
    broken: Broken

    @property
    def misfit(self) -> tuple[bool, bool]:
        """Return whether the numbers do not fit, and whether the flags or the total do not."""
        return Prefer.NUMBERS_FIT in self.broken, Prefer.FLAGS_AND_TOTAL_FIT in self.broken

    @property
    def fits(self) -> bool:
        return not any(self.misfit)


class Choice(NamedTuple):
    board: Puzzle
    notes: list[Note]
    best: Candidate


def choose(
    file: TextFile, crops: Sequence[Crop], options: ReadOptions, cols: int | None = None
) -> Choice:
    """Return the best reading of these crops. `cols` is the width in a header, if there is one."""
    crops = [crop for crop in crops if filled(crop.lines)]
    if not crops:
        raise file.error(file.first, NO_BOARD)
    if "" in options.symbols:
        options = replace(options, symbols={**options.symbols, EMPTY: options.symbols[""]})
    known = (KNOWN.keys() | options.symbols.keys()) - {""}
    found = [table for crop in crops for table in tables(crop, known) if _has_size(table, cols)]
    if found:
        with file.errors_at(found[0].crop.lines[0]):
            check_size(*min(found, key=lambda table: len(table.cells)).shape, 0)
    candidates = sorted(_candidates(found, options), key=lambda each: rank(each.broken))
    if not candidates:
        raise _refusal(file, crops, found, known, cols)
    best = candidates[0]
    if isinstance(best.board, BadInput):
        with file.errors_at(best.table.crop.lines[0], best.table.crop.lines):
            raise best.board
    rivals = _rivals(candidates)
    same_cells = rivals and best.fits and rivals[0].table == best.table
    if same_cells and rank(rivals[0].broken) == rank(best.broken):
        raise _tie(file, [best, *rivals])
    return Choice(best.board, _notes(file, best, rivals, options), best)


def _has_size(table: Table, cols: int | None) -> bool:
    """Return whether a table has the size that its header, size line or labels state."""
    sizes = sorted(table.crop.sizes)
    agrees = sizes == sorted(table.shape) or (len(sizes) < 2 and set(sizes) <= set(table.shape))
    return agrees and {cols, table.crop.width} <= {None, table.shape[1]}


def _candidates(found: list[Table], options: ReadOptions) -> Iterator[Candidate]:
    given = {symbol for table in found for symbol in table.used & options.symbols.keys()}
    ways = []
    for table in found:
        unused = (Prefer.GIVEN_SYMBOLS,) * len(given - table.used)
        for legend in legends(table.used, options.symbols, options.format):
            ways.append((table.crop.broken + unused + legend.broken, table, legend))
    settled = False  # whether a reading was found that breaks no strong preference
    for broken, table, legend in sorted(ways, key=lambda way: strong_count(way[0])):
        if settled and strong_count(broken):
            return
        total = options.mines if table.crop.total is None else table.crop.total
        build = _as_minefield if legend.is_minefield else _as_position
        if not (built := build(table, legend, total, options)):
            continue
        candidate = Candidate(table, legend, built[0], broken + built[1])
        # If blanks were added and the numbers do not fit, a row was simply too short.
        if not (candidate.misfit[0] and table.padded and "" not in options.symbols):
            settled = settled or not strong_count(candidate.broken)
            yield candidate


_Built = tuple[Puzzle | BadInput, Broken] | None


def _as_minefield(table: Table, legend: Legend, total: int | None, options: ReadOptions) -> _Built:
    try:
        board = to_minefield(table.cells, table.shape[1], legend)
    except BadInput as error:
        return error, (Prefer.NUMBERS_FIT,)
    if total and not board.mine_ids and options.format != "grid":
        return None
    if total not in (None, len(board.mine_ids)) or options.cut:
        return board, (Prefer.SAME_TOTAL, *when(not legend.standard, Prefer.FLAGS_AND_TOTAL_FIT))
    return board, when(2 * len(board.mine_ids) >= len(table.cells), Prefer.FEW_MINES)


def _as_position(table: Table, legend: Legend, total: int | None, options: ReadOptions) -> _Built:
    board, cut = to_position(table.cells, table.shape[1], legend), options.cut or frozenset()
    guessed = {s: m for s, m in legend.meanings.items() if s not in options.symbols}
    hidden = {symbol for symbol, meaning in guessed.items() if meaning == "hidden"}
    zeros = {symbol for symbol, meaning in guessed.items() if meaning == "0" != symbol}
    asked_for = cut or options.symbols or options.format == "position"
    only_numbers = set(legend.meanings.values()) <= DIGITS
    if only_numbers and not asked_for and (total is None or not legend.standard):
        return None
    closed_zero = touches_hidden(board, table.cells, zeros)
    if (table.padded and "" in hidden) or (closed_zero and "" in zeros):
        return None
    all_flagged = total == board.status.count(FLAGGED_MINE) and UNKNOWN in board.status
    solved = all_flagged and not (legend.standard and (total or asked_for))
    broken = (
        *when(closed_zero, Prefer.ZEROS_ARE_OPEN),
        *when(total is None and hidden & {"*", "-1"}, Prefer.NO_RARE_MEANING),
        *when(total is None and "#" in hidden, Prefer.HASH_IS_A_MINE),
        *when(solved or (total is None and max(board.status) < 0), Prefer.SOMETHING_TO_SOLVE),
    )
    if not has_layout(board, total, cut):
        more_than_numbers = total is not None or FLAGGED_MINE in board.status
        numbers_fit = more_than_numbers and has_layout(board.without_flags(), None, cut)
        broken += (Prefer.FLAGS_AND_TOTAL_FIT if numbers_fit else Prefer.NUMBERS_FIT,)
    if table.crop.total is not None:
        try:
            board = replace(board, mines=total, cut=cut)
        except BadInput:
            return None
    return board, broken


def _rivals(candidates: list[Candidate]) -> list[Candidate]:
    """Return other boards that fit as well as the best, and break no more strong preferences."""
    best, rivals = candidates[0], list[Candidate]()
    for each in candidates[1:]:
        fits_as_well = each.misfit == best.misfit and not best.misfit[0]
        close = strong_count(each.broken) <= strong_count(best.broken)
        close &= each.broken.count(Prefer.GIVEN_SYMBOLS) <= best.broken.count(Prefer.GIVEN_SYMBOLS)
        if fits_as_well and close and all(each.board != other.board for other in (best, *rivals)):
            rivals.append(each)
    return rivals[:_MOST_RIVALS]


def _tie(file: TextFile, tied: list[Candidate]) -> BadInput:
    remedies = [remedy for each in tied for remedy in _remedies(each, tied)]
    if tied[0].legend.is_minefield != tied[1].legend.is_minefield:
        remedies.append(Remedy("mines", "N", "If you know the total of mines"))
        remedies.append(Remedy("format", "grid", "To read any such file as a minefield"))
    one, other = (listing(_meanings(each.legend, _differing(each, tied))) for each in tied[:2])
    cause = f"two readings fit equally well: {one}, or {other}"
    return file.error(tied[0].table.crop.lines[0], cause, *remedies)


def _notes(
    file: TextFile, best: Candidate, rivals: list[Candidate], options: ReadOptions
) -> list[Note]:
    """Return a note on everything that was assumed, and on the other readings that fit."""
    legend, meanings = best.legend, best.legend.meanings
    unsure = _differing(best, rivals) | {""} & best.table.used
    if set(legend.broken) - {Prefer.STANDARD_SYMBOLS} or not (best.fits or legend.standard):
        unsure |= {symbol for symbol in meanings if len(KNOWN.get(symbol, ())) > 1 or symbol == "1"}
    if meanings.get(".") == "0" and not legend.is_minefield:  # its standard meaning is hidden
        unsure.add(".")
    unsure = {symbol for symbol in unsure - options.symbols.keys() if meanings[symbol] != symbol}
    doubtful = _doubtful_rows(best, options)
    assumed = [*best.table.crop.assumed, *doubtful, *_meanings(legend, unsure)]
    if not assumed and not rivals:
        return []
    cause = f"read {listing(assumed)}" if assumed else f"read the board as {_size(best)}"
    remedies, sizes = [], {_size(best)}
    for each in rivals:
        remedies += (its_remedies := _remedies(each, [best, *rivals]))
        if _size(each) not in sizes and not its_remedies:
            sizes.add(_size(each))
            others = [phrase for phrase in each.table.crop.assumed if phrase not in assumed]
            cause += f". It also fits as {_size(each)}"
            cause += f", with {listing(others)}" if others else ""
    if unsure and not remedies:
        symbol = min(unsure)
        other = next((each for each in KNOWN[symbol] if each != meanings[symbol]), "hidden")
        value = format_symbols({symbol.strip(EMPTY): other})
        remedies = [Remedy("symbols", value, f"If {_name(symbol)} is {_WORDS.get(other, other)}")]
    return [file.note(None, cause, *remedies)]


def _doubtful_rows(best: Candidate, options: ReadOptions) -> list[str]:
    """Return a phrase for the lines that were read as rows, although they may not be rows."""
    table, lines = best.table, best.table.crop.lines
    doubtful = set(table.crop.doubtful)
    for end, others in [(0, table.rows[1:]), (-1, table.rows[:-1])]:
        # The row is doubtful if it has a second symbol for something, or if it is all that is left.
        used = set[str]().union(*others) - DIGITS
        meant = {best.legend.meanings[symbol] for symbol in used}
        own = [best.legend.meanings[symbol] for symbol in set(table.rows[end]) - used - DIGITS]
        twice = not best.legend.standard and len(set(own) - meant) < len(own)
        if twice or (not others and table.crop.assumed):
            doubtful.add(lines[end].number)
    numbers = {
        line.number
        for line, row in zip(lines, table.rows)
        if line.number in doubtful and not options.symbols.keys() >= set(row)
    }
    if table.padded:
        numbers |= {line.number for line in (lines[0], lines[-1]) if len(line.cells()) == 1}
    rows = "rows" if len(numbers) > 1 else "a row"
    return [f"{name_lines(numbers)} as {rows}"] if numbers else []


def _size(candidate: Candidate) -> str:
    return "{} x {}".format(*candidate.table.shape)


def _name(symbol: str) -> str:
    return repr(symbol) if symbol.strip(EMPTY) else "a blank"


def _differing(one: Candidate, others: Iterable[Candidate]) -> set[str]:
    """Return the symbols of one reading that have another meaning in some other reading."""
    meanings = one.legend.meanings
    return {s for o in others for s, m in meanings.items() if o.legend.meanings.get(s, m) != m}


def _meanings(legend: Legend, symbols: Iterable[str], verb: str = "as") -> list[str]:
    meanings = [(symbol, legend.meanings[symbol]) for symbol in sorted(symbols)]
    return [f"{_name(symbol)} {verb} {_WORDS.get(meant, meant)}" for symbol, meant in meanings]


def _remedies(wanted: Candidate, candidates: list[Candidate]) -> list[Remedy]:
    """Return the symbols that select the wanted reading, if symbols can do that."""
    best = candidates[0]
    symbols = _differing(wanted, candidates if wanted is best else [best])
    symbols |= wanted.table.used - best.table.used - DIGITS
    if not symbols or not best.table.used - DIGITS <= wanted.table.used:
        return []
    meanings = {symbol.strip(EMPTY): wanted.legend.meanings[symbol] for symbol in sorted(symbols)}
    facts = _meanings(wanted.legend, symbols, "is")
    if wanted.table.shape != best.table.shape:
        facts.append(f"the board is {_size(wanted)}")
    return [Remedy("symbols", format_symbols(meanings), f"If {listing(facts)}")]


def _refusal(
    file: TextFile, crops: Sequence[Crop], found: list[Table], known: set[str], cols: int | None
) -> BadInput:
    """Return the first fault of the lines that come closest to being a board."""
    usual = [by_words(crop) for crop in crops]
    faults = [list(islice(table.faults(known, cols), 20)) for table in usual]
    for table, its_faults in zip(usual, faults):
        well_formed = not its_faults and any(table.rows == other.rows for other in found)
        if well_formed and not table.used <= DIGITS:  # so its symbols make no sense together
            if "m" in table.used:
                cause = "rows with m and H need a header WIDTHxHEIGHTxMINES above them"
                return file.error(table.crop.lines[0], cause)
            odd = table.used - STANDARD or table.used - DIGITS
            line, row = next((n, r) for n, r in zip(table.crop.lines, table.rows) if odd & set(r))
            return unknown_symbol(line, row, odd, ADVICE).error(file)
    if all(any(len(cell) > 2 and cell not in known for cell in row) for row in usual[0].rows):
        return file.error(usual[0].crop.lines[0], f"{NO_BOARD}. {ADVICE}")
    if faults[0]:
        return min(filter(None, faults), key=len)[0].error(file)
    cause = "the rows have only numbers. Write * for each mine, or ? for each hidden square"
    return file.error(usual[0].crop.lines[0], cause)
