"""One browser tab: its rules, and the boards that it has opened."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from agent.engine.api import Engine
from agent.engine.options import Options
from agent.errors import BadInput
from agent.formats import native
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.game.minefield import PRESETS, Minefield, Puzzle, position_of
from agent.game.position import Position
from agent.play import saving
from agent.play.generate import new
from agent.play.session import Session
from agent.web.rulebook import Rulebook

MOST_BOARDS = 12


@dataclass(eq=False)
class OpenBoard:
    """A board that a tab has opened, with its game. A position has no session, as it has no mines.

    `kept` holds JSON for the review. `left_at` is the turn at which the next board was opened, so
    Redo at that turn goes on to the next board.
    """

    name: str
    given: Puzzle
    session: Session | None
    kept: dict[str, Any] = field(default_factory=dict)
    left_at: int | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, name: str, board: Puzzle, options: Options) -> "OpenBoard":
        return cls(
            name, board, Session.using(options, board) if isinstance(board, Minefield) else None
        )

    @property
    def turn(self) -> int:
        return len(self.session.turns) if self.session else 0

    @property
    def board(self) -> Puzzle:
        """The board to save. Until a move is made it is as given, without the opened start."""
        if self.session and (self.turn or self.session.game.given.lost_at):
            return self.session.minefield
        return self.given

    def to_json(self) -> dict[str, Any]:
        board = (
            saving.to_json(self.session) if self.session else native.write([self.given]).decode()
        )
        about = {"name": self.name, "kept": self.kept, "left_at": self.left_at, "id": self.id}
        return {**about, "board": board}

    @classmethod
    def from_json(cls, data: dict[str, Any], options: Options) -> "OpenBoard":
        if isinstance(board := data["board"], str):
            (given,) = read(board.encode(), data["name"], ReadOptions(format="mine")).boards
            session = None
        else:
            session = saving.from_json(board, options)
            given = session.game.given
        return cls(data["name"], given, session, data["kept"], data["left_at"], data["id"])


class Tab:
    """`current` is the one of `boards` that is shown. `settings` holds JSON for the debugger."""

    current: OpenBoard

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.work = rulebook.work(rulebook.rules())
        self.options = rulebook.options.changed(source=self.work.rules)
        self.settings: dict[str, Any] = {}
        self.boards: list[OpenBoard] = []

    @classmethod
    def dealt(cls, rulebook: Rulebook) -> "Tab":
        """Return a tab with the game that a new visitor gets."""
        tab = cls(rulebook)
        tab.open("Beginner", new(*PRESETS["beginner"], needs="subset"))
        return tab

    def open(self, name: str, board: Puzzle) -> None:
        """Show a new board. The one that was shown goes just before it, where Undo finds it."""
        opened = OpenBoard.of(name, board, self.options)
        if self.boards:
            self.current.left_at = self.current.turn
            self.boards.remove(self.current)
            self.boards.append(self.current)
        if (
            len(self.boards) == MOST_BOARDS
        ):  # Drop an old board, and prefer one that was never played.
            self.boards.remove(min(self.boards[: MOST_BOARDS // 2], key=lambda s: s.turn > 0))
        self.boards.append(opened)
        self.current = opened

    @property
    def earlier(self) -> OpenBoard | None:
        """The board that Undo would go back to, if it would leave this one."""
        at = self.boards.index(self.current)
        return self.boards[at - 1] if at and not self.current.turn else None

    @property
    def later(self) -> OpenBoard | None:
        """The board that Redo would go on to, if it would leave this one."""
        after = self.boards[self.boards.index(self.current) + 1 :]
        return after[0] if after and self.current.left_at == self.current.turn else None

    @property
    def name(self) -> str:
        return self.current.name

    @property
    def kept(self) -> dict[str, Any]:
        return self.current.kept

    @property
    def session(self) -> Session | None:
        return self.current.session

    @property
    def board(self) -> Puzzle:
        return self.current.board

    @property
    def position(self) -> Position:
        return self.session.position if self.session else position_of(self.board)

    @property
    def engine(self) -> Engine:
        if self.session:
            return self.session.engine
        if self.position.cut or self.position.mines is None:
            raise BadInput("The rules need a whole board and its total of mines. Use Odds or Edit.")
        return self.options.start(self.position)

    def require_session(self) -> Session:
        """Return the session, or refuse the request if the board is only a position."""
        if self.session is None:
            raise BadInput(
                "This board cannot be played, as its mines are not known. Use Odds or Edit."
            )
        return self.session

    def configure(self, options: Options) -> None:
        self.options = options
        for each in self.boards:
            if each.session:
                each.session.configure(options)

    def follow_rulebook(self) -> None:
        """Switch to the latest version of the rule file, which any tab may have reloaded."""
        self.rulebook.follow_file(self.work)
        if self.work.rules.rule_file is not self.rulebook.options.rule_file:
            self.work.rules.close()
            self.work.rules = self.rulebook.rules()
            self.configure(self.options.changed(source=self.work.rules))
        if not self.work.rules.descriptions:
            self.work.rules.load()

    def reload_rules(self) -> None:
        self.rulebook.reload(self.work)
        self.follow_rulebook()

    def to_json(self) -> dict[str, Any]:
        return {
            "disabled": sorted(self.options.disabled),
            "settings": self.settings,
            "sheets": [each.to_json() for each in self.boards],
            "at": self.boards.index(self.current),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], rulebook: Rulebook) -> "Tab":
        tab = cls(rulebook)
        tab.options = tab.options.changed(disabled=frozenset(data["disabled"]))
        tab.settings = data["settings"]
        tab.boards = [OpenBoard.from_json(each, tab.options) for each in data["sheets"]]
        tab.current = tab.boards[data["at"]]
        return tab
