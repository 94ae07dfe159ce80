"""Firings, drawn on the board."""

from collections.abc import Iterable, Iterator, Sequence

from agent.cli.output import show
from agent.game import game
from agent.game.firing import Firing, chains
from agent.game.position import Position
from agent.play.solving import Result
from agent.views.terminal import draw, window_around
from rules.kit.words import count


def show_firing(firing: Firing, before: Position | None = None) -> None:
    """Its reason and, given the position it fired in, its conclusion on the board."""
    show((f"{firing.step}. {firing.rule}", "bold"), f": {firing.why}")
    if before and firing.squares:
        marks = {
            square: "M" if why.mine else "S" if why.certain else "G"
            for square, why in firing.proven
        }
        show(draw(before, marks, firing.numbers, window_around(before, marks)))


def show_firings(firings: Sequence[Firing], befores: Iterable[Position | None]) -> None:
    """Each move after the derivations that led to it. Those that led nowhere are only counted."""
    led_to, folded = chains(firings), set[int]()
    for index, (firing, before) in enumerate(zip(firings, befores)):
        if firing.is_derivation:
            folded.add(index)
            continue
        for link in (link for link in led_to.get(index, ()) if firings[link].is_derivation):
            folded.discard(link)
            show_firing(firings[link])
        show_firing(firing, before)
        if before:
            show()
    if folded:
        show((f"Folded away: {count(len(folded), 'derivation')} that led to no move.\n", "dim"))


def replay(result: Result) -> Iterator[tuple[Firing, Position]]:
    """Each firing, with the position before it, which holds until the next is taken."""
    turns = game.replay(result.position, result.turns)
    return ((turn.firing, before) for turn, before in turns if turn.firing)
