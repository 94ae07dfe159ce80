"""Why some squares are safe, or are mines."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from agent.proofs.forcing import STEPS, forced
from agent.proofs.steps import Step
from agent.proofs.wording import Voice
from rules.kit.conclusion import TOTAL, Clue, Conclusion
from rules.kit.geometry import Grid
from rules.odds.counting import Budget, OverBudget


@dataclass(frozen=True)
class Proof:
    """The last step concludes `squares`. A guess, or a rule's own reason, has no steps."""

    squares: tuple[int, ...]
    mine: bool
    steps: tuple[Step, ...]
    conclusion: Conclusion
    grid: Grid
    rule: str

    @cached_property
    def _argued(self) -> dict[int, Clue]:
        """The clues that its steps name, each as it was first named."""
        named: dict[int, Clue] = {}
        for step in self.steps:
            for clue in step.clues:
                named.setdefault(clue.square, clue)
        return named

    @cached_property
    def clues(self) -> list[Clue]:
        """What it rests on, in the order that its words name them."""
        argued, conclusion = self._argued, self.conclusion
        others = () if argued and conclusion.shortest else conclusion.clues
        return [*argued.values(), *(clue for clue in others if clue.square not in argued)]

    @property
    def numbers(self) -> list[int]:
        return [clue.square for clue in self.clues if clue.square != TOTAL]

    @property
    def total(self) -> bool:
        return any(clue.square == TOTAL for clue in self.clues)

    @cached_property
    def holds(self) -> bool:
        """Whether its clues are seen to force its squares. A user's rule may be wrong."""
        if self.steps:
            return True
        try:
            certain = forced(self.clues, Budget(STEPS))
        except OverBudget:
            return False
        return all(certain.get(square) == self.mine for square in self.squares)

    def among(self, squares: Collection[int]) -> list[int]:
        """Those that it leans on, if they are flags or were concluded before it."""
        if self.total:
            return sorted(squares)
        around = self.grid.neighbours
        return sorted({s for number in self.numbers for s in around[number] if s in squares})

    @cached_property
    def why(self) -> str:
        return self.words()

    def words(self, said: set[str] | None = None) -> str:
        """Its reason. Sentences in `said` are recalled rather than repeated; its own are added."""
        voice = Voice(self.grid)
        if self.steps:
            also = voice.names(self.clues[len(self._argued) :])
            text = voice.argument(self.steps, set() if said is None else said)
            return text + f" The rule also matched {also}." * bool(also)
        if self.conclusion.why:
            return self.conclusion.why
        if not self.conclusion.certain:
            return f"Rule {self.rule} guesses that {voice.verdict(self.squares, self.mine)}."
        return f"Rule {self.rule} concludes this from {voice.names(self.clues) or 'the facts'}."

    def step_words(self) -> list[str]:
        return Voice(self.grid).each(self.steps)

    def to_json(self, assumes: Iterable[int] = ()) -> dict[str, object]:
        """`assumes` are the unproven flags that it rests on."""
        pair = self.grid.pair
        steps = []
        for step, why in zip(self.steps, self.step_words()):
            claim = {"squares": list(map(pair, step.squares)), "least": step.least}
            steps.append({**claim, "most": step.most, "why": why})
            if step.suppose:
                steps[-1]["suppose"] = [
                    {"squares": [pair(square)], "least": int(mine), "most": int(mine)}
                    for square, mine in step.suppose
                ]
        return {
            "numbers": list(map(pair, self.numbers)),
            "total": self.total,
            "assumes": list(map(pair, assumes)),
            "steps": steps,
        }
