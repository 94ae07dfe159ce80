"""How far a rule's conditions get, and the partial match that came nearest to going further.

CLIPS does the matching. To find the nearest miss of a pattern, each of its slots is relaxed in
turn, so that it binds its variables but tests nothing.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from agent.engine import api
from agent.engine.api import Matching, Miss
from agent.engine.clips.machine import Symbol
from agent.engine.clips.probe import Probe, Row
from agent.engine.clips.program import ConditionForm, conditions, fields, sides, slots_of
from agent.engine.clips.syntax import Form, Item, head_of, place, quoted, variable, written

_COMPARING = ("=", "<", ">", "<=", ">=", "eq", "eq*")
_MOST_JOINED = 2_000_000  # pairs of a partial match and a fact, for CLIPS to try
_MOST_RANKED = 10_000  # candidates, for Python to rank


class _Candidate(NamedTuple):
    rank: tuple[float, ...]  # the least is the nearest
    miss: Miss


def matching(probe: Probe, rule: Form, about: Collection[int] | None) -> Matching:
    all_of_them = list(conditions(sides(rule)[0], ("logical", "and")))
    on_squares = [n for n, c in enumerate(all_of_them) if c.form.head in ("MineSquare", "Group")]
    filtered_from = on_squares[-1] if on_squares and about is not None else len(all_of_them)
    wanted, alive, miss = frozenset(about or ()), [tuple[int, ...]()], None
    listed, file = [], "" if rule.at.file == probe.source else rule.at.file or "the built-in rules"
    for index, condition in enumerate(all_of_them):
        if alive:
            alive = probe.matches(rule, _items(all_of_them[: index + 1]))
            if index >= filtered_from:
                alive = [facts for facts in alive if not wanted.isdisjoint(facts)]
            if not alive:
                miss = _Search(probe, rule, all_of_them, index).nearest(
                    wanted, index >= filtered_from
                )
        listed.append(
            api.Condition(written(*condition.items), _line(condition.items[0]), len(alive))
        )
    return Matching(tuple(listed), tuple(alive), miss, file)


def _line(item: Item) -> int:
    return place(item).line if place(item).file else 0


def _items(some: Sequence[ConditionForm]) -> list[Item]:
    return [item for condition in some for item in condition.items]


def _conjuncts(test: Item) -> list[Item]:
    if isinstance(test, Form) and test.head in ("test", "and"):
        return [part for item in test[1:] for part in _conjuncts(item)]
    return [test]


def _names(part: Item) -> list[str]:
    """Its variables and globals, each once."""
    atoms = [atom.removeprefix("$") for atom in Form([part]).atoms()]
    return list(dict.fromkeys(atom for atom in atoms if atom[0] == "?" and atom != "?"))


def _binds(pattern: Form) -> set[str]:
    parts = slots_of(pattern) or [pattern]
    return {variable(field[0]) for part in parts for field in fields(part[1:])} - {""}


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({' '.join(map(_shown, value))})"
    return quoted(value) if isinstance(value, str) and not isinstance(value, Symbol) else str(value)


class _Search:
    """For the nearest miss of the condition at `index`."""

    def __init__(self, probe: Probe, rule: Form, every: list[ConditionForm], index: int) -> None:
        self._probe, self._rule, self._failed = probe, rule, every[index]
        self._before = [
            ConditionForm([f"?host-fact-{at}", "<-", each.form], each.form)
            if each.is_pattern and not each.address
            else each
            for at, each in enumerate(every[:index])
        ]
        patterns = [each for each in self._before if each.is_pattern]
        self._addresses = [each.address for each in patterns]
        self._bound = {*self._addresses, *(name for each in patterns for name in _binds(each.form))}
        tests = [each.form for each in every[index + 1 :] if each.form.head == "test"]
        self._later = [part for test in tests for part in _conjuncts(test)]
        self._about: frozenset[int] = frozenset()

    def nearest(self, about: frozenset[int], only: bool) -> Miss:
        """One that holds a fact of `about` if there is one; or else, unless `only`, any."""
        for self._about in dict.fromkeys([about, about if only else frozenset()]):
            if found := list(self._candidates()):
                return min(found).miss
        form = self._failed.form
        remark = "nothing that comes near it holds that square" if only else ""
        return Miss((), written(*self._failed.items), _line(form), (), remark)

    def _candidates(self) -> Iterator[_Candidate]:
        failed, form = self._failed, self._failed.form
        inner = list(conditions(form))
        if form.head == "test":
            yield from self._of_test(_conjuncts(form))
        elif failed.is_pattern:
            yield from self._of_pattern(failed)
        elif form.head in ("exists", "unique") and len(inner) == 1 and inner[0].is_pattern:
            yield from self._of_pattern(inner[0])
        elif form.head == "not":
            on_facts = any(each.form.head != "test" for each in inner)
            yield from self._of_part(form, form[1:], remark="such a fact is there" * on_facts)
        else:
            remark = {"or": "none of its branches matches", "forall": "it fails for some fact"}
            yield from self._of_part(form, [], remark=remark.get(form.head, "nothing matches it"))

    def _of_test(self, parts: list[Item]) -> Iterator[_Candidate]:
        self._bound |= {name.partition(".")[0] for part in parts for name in _names(part)}
        names = _names(Form(parts))
        gaps = [_gap(part) for part in parts]
        for row, rank in self._rows([], [*parts, *gaps, *names], self._bound):
            failing = [at for at in range(len(parts)) if row.values[at] in ("FALSE", None)]
            if failing:
                part, gap = parts[failing[0]], row.values[len(parts) + failing[0]]
                value_of = dict(zip(names, row.values[2 * len(parts) :]))
                values = tuple((name, _shown(value_of[name])) for name in _names(part))
                miss = Miss(row.facts, written(part), _line(part), values)
                yield _Candidate((len(failing), *rank, gap or 0), miss)

    def _of_pattern(self, pattern: ConditionForm) -> Iterator[_Candidate]:
        form = pattern.form
        family = self._probe.translation.program.family(form.head)
        if not any(self._probe.counts[name] for name in family):
            yield from self._of_part(form, [], remark=f"there is no {form.head} fact")
            return
        if not (slots := slots_of(form)):
            any_such = [*pattern.items[:-1], form.like(form.head, "$?")]
            yield from self._of_part(form, any_such) if form[1:] else ()
            return
        testing = [slot for slot in slots if self._relaxed(form, [slot]) != form]
        found = [each for slot in testing for each in self._of_slot(pattern, [slot])]
        yield from found
        if testing and not found:  # each fact fails in several: keep the slots that leave some
            dropped = testing
            for slot in testing:
                fewer = [each for each in dropped if each is not slot]
                if fewer and any(self._of_slot(pattern, fewer)):
                    dropped = fewer
            yield from self._of_slot(pattern, dropped)

    def _relaxed(self, pattern: Form, dropped: Sequence[Form]) -> Form:
        """Such a slot keeps only a variable that it is the first to bind."""
        bound, parts = set(self._bound), []
        for slot in slots_of(pattern):
            if any(slot is each for each in dropped):
                (first, *_), *others = fields(slot[1:]) or [[""]]
                many = self._probe.translation.program.templates[pattern.head][slot.head]
                whole = not others and (not many or str(first).startswith("$"))
                is_new = variable(first) and not _is_known(variable(first), bound)
                slot = slot.like(slot.head, first if whole and is_new else "$?")
            parts.append(slot)
            bound |= _binds(pattern.like(pattern.head, slot))
        return pattern.like(pattern.head, *parts)

    def _of_slot(self, pattern: ConditionForm, dropped: Sequence[Form]) -> Iterator[_Candidate]:
        relaxed = self._relaxed(pattern.form, dropped)
        yield from self._of_part(dropped[0], [*pattern.items[:-1], relaxed], slot=dropped[0].head)

    def _of_part(
        self, part: Form, further: Sequence[Item], slot: str = "", remark: str = ""
    ) -> Iterator[_Candidate]:
        """`part` fails for each match of the conditions before it and the `further` ones."""
        patterns = [each for each in conditions(further, ("and",)) if each.is_pattern]
        bound = self._bound.union(*({each.address, *_binds(each.form)} for each in patterns))
        names = [name for name in _names(part) if _is_known(name, bound)]
        for row, rank in self._rows(further, names, bound):
            value_of: dict[str, Any] = dict(zip(names, row.values))
            values, gap = [(name, _shown(value)) for name, value in value_of.items()], 0
            if slot:
                actual = self._probe.records[row.facts[-1]].slots[slot]
                values.append((slot, _shown(actual)))
                asked = str(part[1]) if len(part) == 2 else ""
                wanted = int(asked) if asked.lstrip("-").isdigit() else value_of.get(asked)
                gap = abs(actual - wanted) if type(actual) is type(wanted) is int else 0
            miss = Miss(row.facts, written(part), _line(part), tuple(values), remark)
            yield _Candidate((*rank, gap), miss)

    def _rows(
        self, further: Sequence[Item], values: Sequence[Item], bound: Collection[str]
    ) -> Iterator[tuple[Row, tuple[int, ...]]]:
        """The matches of the conditions before and these, each with how promising it is."""
        later = [p for p in self._later if all(_is_known(name, bound) for name in _names(p))]
        for row in self._probe.rows(self._rule, self._thinned(further), [*values, *later]):
            if not self._about or not self._about.isdisjoint(row.facts):
                failing = sum(value in ("FALSE", None) for value in row.values[len(values) :])
                yield (
                    Row(row.facts, row.values[: len(values)]),
                    (failing, *self._dullness(row.facts)),
                )

    def _dullness(self, facts: Sequence[int]) -> tuple[int, int]:
        """Its repeated facts, and its squares that touch no unknown."""
        slots = [self._probe.records[fact].slots for fact in facts]
        return len(facts) - len(set(facts)), sum(s.get("surroundingUnknowns") == () for s in slots)

    def _thinned(self, further: Sequence[Item]) -> list[Item]:
        """The conditions before and these. If that is too much, only the likeliest go on."""
        probe, rule, before = self._probe, self._rule, _items(self._before)
        partial = probe.count(rule, before)
        most = partial * max([probe.counts[head_of(item)] for item in further] + [1])
        if _MOST_RANKED < most <= _MOST_JOINED:
            most = probe.count(rule, [*before, *further])
        if most <= _MOST_RANKED or not self._addresses:
            return [*before, *further]
        every = [tuple(map(int, row.values)) for row in probe.rows(rule, before, self._addresses)]
        every.sort(key=lambda facts: (self._about.isdisjoint(facts), self._dullness(facts)))
        chosen = every[: max(1, partial * _MOST_RANKED // most)]
        return [*before, probe.choosing(self._addresses, chosen), *further]


def _is_known(name: str, bound: Collection[str]) -> bool:
    return name.startswith("?*") or name in bound or name.partition(".")[0] in bound


def _gap(part: Item) -> Item:
    """An expression for how far a comparison is from holding."""
    if isinstance(part, Form) and part.head in _COMPARING and len(part) == 3:
        return part.like(
            "abs", part.like("-", part.like("progn", part[1]), part.like("progn", part[2]))
        )
    return "0"
