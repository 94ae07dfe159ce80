"""What one browser tab has: its own rules, and the boards it has opened."""

import secrets
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeVar

from agent.engine.apart import ApartRules, Interrupted
from agent.engine.api import Engine, RuleSet
from agent.engine.loader import read_rules
from agent.engine.options import Options
from agent.errors import BadInput, MinesweeperError
from agent.formats import mine
from agent.formats.options import ReadOptions
from agent.formats.reading import read
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import Position
from agent.play import saving
from agent.play.session import Session

Out = TypeVar("Out")

_idle_workers: deque[ApartRules] = deque(maxlen=2)  # one that is dropped ends its process


class Stopped(MinesweeperError):
    """The user pressed Stop."""


class Work:
    """`rules` are the tab's own, and `turn` is held for as long as a job runs."""

    def __init__(self, rules: ApartRules) -> None:
        self.turn = Lock()
        self.rules = rules
        self._guest: ApartRules | None = None
        self._stopping = False
        self._began = monotonic()
        self._report: tuple[str, int | None, int | None] = ("", None, None)

    def begin(self, job: Callable[[], Out]) -> Future[Out]:
        """It waits for the jobs before it."""
        future: Future[Out] = Future()

        def run() -> None:
            try:
                with self.turn:
                    self._stopping, self._began = False, monotonic()
                    self.report("")
                    result = job()
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return future

    def report(self, doing: str, done: int | None = None, total: int | None = None) -> None:
        """Say what is being done. Raises Stopped if it is no longer wanted."""
        self._report = doing, done, total
        if self._stopping:
            raise Stopped("Stopped.")

    def progress(self) -> dict[str, object]:
        """From any thread."""
        if self._stopping:  # it may have come between two calls on a child
            self.stop()
        doing, done, total = self._report
        rule = self.rules.firing
        words = [doing, rule and f"{'r' if doing else 'R'}ule {rule} is firing"]
        return {
            "doing": ": ".join(filter(None, words)) or "Working",
            "done": done,
            "total": total,
            "seconds": int(monotonic() - self._began),
        }

    def stop(self) -> None:
        """From any thread."""
        if self.turn.locked():
            self._stopping = True
            (self._guest or self.rules).stop()

    def waiting_on(self, child: ApartRules, call: Callable[[], Out]) -> Out:
        """`call()`, during which it is `child` that Stop ends."""
        self._guest = child
        try:
            return call()
        finally:
            self._guest = None

    def apart(self, doing: str, function: Callable[..., Out], *arguments: Any) -> Out:
        """`function(*arguments)`, in a process that runs no user's rule. All of it must pickle."""
        self.report(doing)
        try:
            worker = _idle_workers.pop()
        except IndexError:
            worker = ApartRules(None, wait=False)
        try:
            result: Out = self.waiting_on(worker, lambda: worker.call(_run, function, arguments))
        except Interrupted as error:
            if error.how == "stopped":
                raise Stopped("Stopped.") from None
            raise MinesweeperError(f"{doing} failed, perhaps for lack of memory.") from None
        finally:
            _idle_workers.append(worker)
        return result


def _run(_: RuleSet, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)


class Rulebook:
    """`path` comes from the command line. `recipe` has the last text of it that loaded."""

    def __init__(self, path: str | None, matcher: str, budget: int, course: bool) -> None:
        self.path = path
        self.error: str | None = None
        self._loaded = [ApartRules.of(path)]
        self.recipe = Options(
            self._loaded[0].rule_file, matcher=matcher, budget=budget, course=course
        )

    def rules(self) -> ApartRules:
        """For one tab to have. They may not be loaded yet."""
        try:
            return self._loaded.pop()
        except IndexError:
            return ApartRules(self.recipe.rule_file, wait=False)

    def reload(self, work: Work) -> None:
        """If the file no longer loads, the rules from before stay in play."""
        if self.path is None:
            raise BadInput("there is no rule file to reload; start with `serve --rules FILE`")
        work.report(f"Loading {self.path}")
        try:
            rules = ApartRules((self.path, read_rules(self.path)), wait=False)
            work.waiting_on(rules, rules.load)
        except MinesweeperError as error:
            self.error = error.note.text
            raise
        self.error, self._loaded = None, [rules]
        self.recipe = self.recipe.changed(source=rules.rule_file)


@dataclass(eq=False)
class Sheet:
    """With no session it is a bare position, which can be analysed but not played.

    `kept` is for the parts, and holds JSON. `left_at` is the turn at which the next board was
    opened, for as long as Redo leads on to that.
    """

    name: str
    given: Puzzle
    session: Session | None
    kept: dict[str, Any] = field(default_factory=dict)
    left_at: int | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, name: str, board: Puzzle, setup: Options) -> "Sheet":
        return cls(
            name, board, Session.using(setup, board) if isinstance(board, Minefield) else None
        )

    @property
    def turn(self) -> int:
        return len(self.session.turns) if self.session else 0

    @property
    def board(self) -> Puzzle:
        """As it was given until a move is made, though the referee may have opened a square."""
        if self.session and (self.turn or self.session.game.given.lost_at):
            return self.session.minefield
        return self.given

    def to_json(self) -> dict[str, Any]:
        board = saving.to_json(self.session) if self.session else mine.write([self.given]).decode()
        told = {"name": self.name, "kept": self.kept, "left_at": self.left_at, "id": self.id}
        return {**told, "board": board}

    @classmethod
    def from_json(cls, data: dict[str, Any], setup: Options) -> "Sheet":
        if isinstance(board := data["board"], str):
            (given,) = read(board.encode(), data["name"], ReadOptions(format="mine")).boards
            session = None
        else:
            session = saving.from_json(board, setup)
            given = session.game.given
        return cls(data["name"], given, session, data["kept"], data["left_at"], data["id"])


MOST_SHEETS = 12


class Tab:
    """`sheet` is the one of `sheets` on show. `settings` is for the parts, and holds JSON."""

    sheet: Sheet

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.work = Work(rulebook.rules())
        self.setup = rulebook.recipe.changed(source=self.work.rules)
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

    def configure(self, setup: Options) -> None:
        self.setup = setup
        for sheet in self.sheets:
            if sheet.session:
                sheet.session.configure(setup)

    def follow_rulebook(self) -> None:
        """Take up the rule file as it was last reloaded, in whichever tab."""
        if self.work.rules.rule_file is not self.rulebook.recipe.rule_file:
            self.work.rules.close()
            self.work.rules = self.rulebook.rules()
            self.configure(self.setup.changed(source=self.work.rules))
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
        tab.setup = tab.setup.changed(disabled=frozenset(data["disabled"]))
        tab.settings = data["settings"]
        tab.sheets = [Sheet.from_json(each, tab.setup) for each in data["sheets"]]
        tab.sheet = tab.sheets[data["at"]]
        return tab
