"""The errors that users can cause. Each message stands alone, with no traceback."""

from collections.abc import Sequence


class MinesweeperError(Exception):
    """The base of them all."""


class BadInput(MinesweeperError):
    """A file, a move or a request that cannot be used."""

    @classmethod
    def at(cls, file: str, line: int | None, cause: str) -> "BadInput":
        return cls(f"{file}, line {line}: {cause}" if line else f"{file}: {cause}")


class Impossible(MinesweeperError):
    """No layout fits a position. `squares` are the ones in conflict."""

    def __init__(self, message: str, squares: Sequence[tuple[int, int]] = ()) -> None:
        super().__init__(message)
        self.squares = list(squares)


class RuleError(MinesweeperError):
    """A rule file that does not load, or a rule that fails or never stops."""
