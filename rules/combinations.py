"""The rule that tries all combinations. It fires only when the cheaper rules have stalled."""

from rules.kit import Hooks, Remaining, Rule, Technique, borrow, certain_squares, over_budget


class Combinations(Technique, name="combinations", salience=-500):
    @Rule(Remaining())
    def combinations(self) -> None:
        """A square that is the same in every layout that fits is certain.

        Mines: 7
            ? ? ? ? ? ?  ->  ? ? ? ? S ?
            ? 2 2 2 F 2      ? 2 2 2 F 2
            ? ? 1 1 2 ?      ? ? 1 1 2 ?
            ? ? 1 0 1 ?      ? ? 1 0 1 ?
        """
        try_all_combinations(self)


def try_all_combinations(agent: Hooks) -> None:
    """Conclude every certain square. Jess rules call this too."""
    borrow(agent, "try-all-combinations")
    found = certain_squares(agent.board)
    agent.conclude_that(
        safe=found.safe, mines=found.mines, numbers=found.numbers, total=found.total
    )
    if not found.complete:
        agent.add_note(over_budget(agent.board))
    elif not found.safe and not found.mines:
        agent.add_note("No square is the same in every layout that fits.")
