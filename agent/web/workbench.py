"""What one server holds: the rule file, and a `Tab` for each browser tab."""

import json
import logging
import re
import secrets
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from threading import Lock, Timer
from time import monotonic

from agent.errors import MinesweeperError
from agent.files import write_bytes
from agent.game.minefield import PRESETS, Puzzle
from agent.play.making import new
from agent.web.tab import Rulebook, Tab

MOST_KEPT = 200  # past this, the files left alone longest are removed

_KEY = re.compile(r"[0-9a-f]{24}")
_FILES = "tab-" + "[0-9a-f]" * 24 + ".json"
_FREE_SECONDS = 0.05  # a save that is quicker is made after every action
_REST = 10  # after a slower one, the next waits this many times as long


class Store:
    """`fault` says why the last save failed, if it did."""

    def __init__(self, folder: Path) -> None:
        self.fault: str | None = None
        self._folder = folder
        self._not_before: dict[str, float] = {}
        self._owed: dict[str, Tab] = {}
        with suppress(OSError):
            newest = sorted(folder.glob(_FILES), key=lambda path: -path.stat().st_mtime)
            for path in newest[MOST_KEPT:]:
                path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"tab-{key}.json"

    def load(self, key: str, rulebook: Rulebook) -> Tab | None:
        """A file that cannot be read is left as it is."""
        if key in self._owed:
            return self._owed.get(key)
        if not _KEY.fullmatch(key) or not self._path(key).is_file():
            return None
        try:
            return Tab.from_json(json.loads(self._path(key).read_bytes()), rulebook)
        except (OSError, ValueError, LookupError, TypeError, MinesweeperError) as error:
            logging.getLogger("agent").warning("%s: cannot restore it: %s", self._path(key), error)
            return None

    def keep(self, key: str, tab: Tab) -> None:
        """Now, or soon if the game is large. The caller has the tab's turn."""
        if (wait := self._not_before.get(key, 0) - monotonic()) <= 0:
            self._write(key, tab)
        elif key not in self._owed:
            self._owed[key] = tab
            timer = Timer(wait, self._settle, [key])
            timer.daemon = True
            timer.start()

    def flush(self) -> None:
        for key in list(self._owed):
            self._settle(key)

    def _settle(self, key: str) -> None:
        if tab := self._owed.get(key):
            with tab.work.turn:
                self._write(key, tab)

    def _write(self, key: str, tab: Tab) -> None:
        began = monotonic()
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_bytes(self._path(key), json.dumps(tab.to_json()).encode(), force=True)
            self.fault = None
        except (OSError, MinesweeperError) as error:
            self.fault = f"This game will not outlast the server: {error}"
        self._owed.pop(key, None)
        took = monotonic() - began
        self._not_before[key] = monotonic() + _REST * took if took > _FREE_SECONDS else 0


MOST_TABS = 50  # in memory; the one left alone longest is read from the store again
MOST_AWAKE = 8  # with a process for their rules; the others start one when they need it


class Workbench:
    """A new tab opens `first`, which has a name. Games are kept in `folder`, if there is one."""

    def __init__(
        self,
        rule_file: str | None,
        matcher: str,
        budget: int,
        first: tuple[str, Puzzle] | None,
        folder: Path | None = None,
        course: bool = False,
    ) -> None:
        self.store = Store(folder) if folder else None
        self._rulebook = Rulebook(rule_file, matcher, budget, course)
        self._first = first
        self._tabs: OrderedDict[str, Tab] = OrderedDict()
        self._listing = Lock()

    def add_tab(self, like: Tab | None = None) -> str:
        """A duplicated browser tab goes on from the same board, as a game of its own."""
        tab = Tab(self._rulebook)
        if like:
            tab.configure(tab.setup.changed(disabled=like.setup.disabled))
            tab.open(like.name, like.board)
        else:
            tab.open(*self._first or ("Beginner", new(*PRESETS["beginner"], needs="subset")))
        self.keep(key := secrets.token_hex(12), tab)
        with self._listing:
            self._put_last(key, tab)
        return key

    def tab(self, key: str) -> Tab | None:
        with self._listing:
            tab = self._tabs.get(key)
            if not tab and self.store:
                tab = self.store.load(key, self._rulebook)
            if tab:
                self._put_last(key, tab)
            return tab

    def _put_last(self, key: str, tab: Tab) -> None:
        self._tabs[key] = tab
        self._tabs.move_to_end(key)
        for other_key, other in list(self._tabs.items())[:-MOST_AWAKE]:
            if other.work.turn.acquire(blocking=False):
                other.work.rules.close()
                other.work.turn.release()
                if len(self._tabs) > MOST_TABS:
                    del self._tabs[other_key]

    def keep(self, key: str, tab: Tab) -> None:
        if self.store:
            self.store.keep(key, tab)

    def close(self) -> None:
        for tab in list(self._tabs.values()):
            tab.work.stop()
            tab.work.rules.close()
        if self.store:
            self.store.flush()
