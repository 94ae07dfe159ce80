"""What one browser tab has: its own rules, and the boards it has opened."""

from typing import Any

from agent.engine.api import Engine
from agent.engine.options import Recipe, Setup
from agent.errors import BadInput
from agent.game.minefield import Puzzle, position_of
from agent.game.position import Position
from agent.play.session import Session
from agent.web.rulebook import Rulebook
from agent.web.sheet import Sheet
from agent.web.work import Work

MOST_SHEETS = 12


class Tab:
    """`sheet` is the one of `sheets` on show. `settings` is for the parts, and holds JSON."""

    sheet: Sheet

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.work = Work(rulebook.rules())
        self.setup = Setup(self.work.rules, *rulebook.recipe[1:])
        self.settings: dict[str, Any] = {}
        self.sheets: list[Sheet] = []

    def open(self, name: str, board: Puzzle) -> None:
        """The board that was on show goes just before it, for Undo to find."""
        opened = Sheet.of(name, board, self.setup)
        if self.sheets:
            self.sheet.left_at = self.sheet.turn
            self.sheets.remove(self.sheet)
            self.sheets.append(self.sheet)
        if len(self.sheets) == MOST_SHEETS:  # one that was never played is missed least
            self.sheets.remove(min(self.sheets[: MOST_SHEETS // 2], key=lambda s: s.turn > 0))
        self.sheets.append(opened)
        self.sheet = opened

    @property
    def earlier(self) -> Sheet | None:
        """The board that Undo goes back to now."""
        at = self.sheets.index(self.sheet)
        return self.sheets[at - 1] if at and not self.sheet.turn else None

    @property
    def later(self) -> Sheet | None:
        """The board that Redo goes on to now."""
        after = self.sheets[self.sheets.index(self.sheet) + 1 :]
        return after[0] if after and self.sheet.left_at == self.sheet.turn else None

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def kept(self) -> dict[str, Any]:
        return self.sheet.kept

    @property
    def session(self) -> Session | None:
        return self.sheet.session

    @property
    def board(self) -> Puzzle:
        return self.sheet.board

    @property
    def position(self) -> Position:
        return self.session.position if self.session else position_of(self.board)

    @property
    def engine(self) -> Engine:
        if self.session:
            return self.session.engine
        if self.position.cut or self.position.mines is None:
            raise BadInput("the rules need a whole board with its total of mines; use Odds or Edit")
        return self.setup.start(self.position)

    @property
    def game(self) -> Session:
        if self.session is None:
            raise BadInput("this is a position, with no mines to play against; use Odds or Edit")
        return self.session

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.work.rules.rule_file, *self.setup[1:])

    def configure(self, setup: Setup) -> None:
        self.setup = setup
        for sheet in self.sheets:
            if sheet.session:
                sheet.session.configure(setup)

    def follow_rulebook(self) -> None:
        """Take up the rule file as it was last reloaded, in whichever tab."""
        if self.work.rules.rule_file is not self.rulebook.recipe.rule_file:
            self.work.rules.close()
            self.work.rules = self.rulebook.rules()
            self.configure(self.setup._replace(rules=self.work.rules))
        if not self.work.rules.descriptions:
            self.work.rules.load()

    def reload_rules(self) -> None:
        self.rulebook.reload(self.work)
        self.follow_rulebook()

    def to_json(self) -> dict[str, Any]:
        return {
            "disabled": sorted(self.setup.disabled),
            "settings": self.settings,
            "sheets": [sheet.to_json() for sheet in self.sheets],
            "at": self.sheets.index(self.sheet),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], rulebook: Rulebook) -> "Tab":
        tab = cls(rulebook)
        tab.setup = tab.setup._replace(disabled=frozenset(data["disabled"]))
        tab.settings = data["settings"]
        tab.sheets = [Sheet.from_json(each, tab.setup) for each in data["sheets"]]
        tab.sheet = tab.sheets[data["at"]]
        return tab
