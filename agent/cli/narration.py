"""Tells a player in the terminal what the engine does, as it does it."""

from collections.abc import Iterator

from agent.cli.explain import show_firing
from agent.cli.output import show
from agent.game.firing import Firing, chains
from agent.game.position import Position
from agent.play.hints import Advice
from agent.play.session import Session
from agent.play.stalls import Stop
from rules.kit.words import count


class Narrator:
    """For one command. It shows each move after its chain, and only counts other derivations."""

    def __init__(self, session: Session) -> None:
        self._deriving = [firing for firing in session.firings if firing.derived]
        self._derived = {each.fact for firing in self._deriving for each in firing.derived}
        self._folded: set[int] = set()  # by step

    def tell(self, firing: Firing, before: Position | None = None) -> None:
        """Show a firing, after the derivations that it builds on."""
        if firing.squares and not self._derived.isdisjoint(firing.facts):
            for link in chains([*self._deriving, firing])[len(self._deriving)]:
                if self._deriving[link].is_derivation:
                    self._folded.discard(self._deriving[link].step)
                    show_firing(self._deriving[link])
        show_firing(firing, before)

    def follow(self, firings: Iterator[Firing]) -> None:
        """`firings` makes each as it is taken."""
        for firing in firings:
            if firing.is_derivation:
                self._folded.add(firing.step)
            else:
                self.tell(firing)
            if firing.derived:
                self._deriving.append(firing)
                self._derived.update(each.fact for each in firing.derived)
        if self._folded:
            folded = count(len(self._folded), "derivation")
            show((f"Folded away: {folded} that led to no move.", "dim"))


def show_stop(stop: Stop) -> None:
    """Say why the engine stopped, and which command goes on."""
    lift = "Type `flag ROW COL` to lift a flag"
    match stop.kind:
        case "breakpoint":
            show(f"{stop.cause} Type `step` or `engine on` to go on.")
        case "doubt":
            show((f"{stop.cause} {lift}, or `anyway` to go on.", "yellow"))
        case "conflict":
            show((f"{stop.cause} {lift}.", "yellow"))
        case "halted":
            show(f"{stop.cause} The engine goes on after your next move.")
        case "stalled":
            show(f"The engine has stalled. {stop.cause} Make a move, or type `hint`.")


def show_advice(advice: Advice, position: Position) -> None:
    if advice.doubt and not advice.doubt.wrong:  # a wrong flag is named in the reason
        show((advice.doubt.text, "yellow"))
    for link in advice.chain:
        show_firing(link)
    show_firing(advice.firing, position)
