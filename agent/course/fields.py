"""Deals minefields for the six concepts of the assignment, which the first six test cases show."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from agent.game.minefield import PRESETS, Minefield
from agent.play.generate import new
from agent.play.puzzles import only, play_to_end, puzzles, techniques
from rules import TECHNIQUE_OF

_TRIES = 10**6  # far more than any concept needs


class Concept(NamedTuple):
    """A kind of puzzle: only `rule` can make its first move, which flags so many squares."""

    name: str
    rule: str
    flags: range = range(99)


CONCEPTS = (
    Concept("1-subset", "subset-safe"),
    Concept("2-complement", "subset-mines"),
    Concept("3-intersection", "intersection", range(2, 99)),
    Concept("4-overlap", "intersection", range(1, 2)),
    Concept("5-mine-count", "count-safe"),
    Concept("6-combinations", "combinations"),
)


def concept_fields(each: int, random: Random) -> Iterator[tuple[str, Minefield]]:
    """Yield so many puzzles for each concept, with their file names."""
    for concept in CONCEPTS:
        for number, field in enumerate(islice(_puzzles(concept, random), each), start=1):
            yield f"{concept.name}-{number}.mine", field


def _puzzles(concept: Concept, random: Random) -> Iterator[Minefield]:
    technique = TECHNIQUE_OF[concept.rule]
    rules = only([techniques()[0], technique])
    without = rules.changed(disabled=rules.disabled | {concept.rule})
    for field in puzzles(technique, random, tries=_TRIES):
        if not play_to_end(without, field).firings:
            first = play_to_end(rules, field).firings[0]
            if sum(first.verdicts.values()) in concept.flags:
                yield field


def expert_fields(count: int, random: Random) -> Iterator[tuple[str, Minefield]]:
    """Yield large fields, on which speed shows. Their comments would give away their seeds."""
    for number in range(1, count + 1):
        field = new(*PRESETS["expert"], seed=random.getrandbits(64), needs="intersection")
        yield f"expert-{number}.mine", field.with_comments()
