"""Holds a `Tab` for each browser tab, and keeps them on disk for the next run of the server."""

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
from agent.game.minefield import Puzzle
from agent.web.rulebook import Rulebook
from agent.web.tab import Tab

MOST_KEPT = 200  # files; beyond this number, the oldest are removed

_KEY = re.compile(r"[0-9a-f]{24}")
_FILES = "tab-" + "[0-9a-f]" * 24 + ".json"
_QUICK_SECONDS = 0.05  # A tab that saves this quickly is saved after every action.
_WAIT_FACTOR = 10  # After a slower save, the next one waits this many times as long.
MOST_TABS = 50  # tabs in memory; older ones are read from their files when needed


class Store:
    """Saves each tab in a file. `error` says why the last save failed, if it did."""

    def __init__(self, folder: Path) -> None:
        self.error: str | None = None
        self._folder = folder
        self._not_before: dict[str, float] = {}
        self._unsaved: dict[str, Tab] = {}
        with suppress(OSError):
            newest = sorted(folder.glob(_FILES), key=lambda path: -path.stat().st_mtime)
            for path in newest[MOST_KEPT:]:
                path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"tab-{key}.json"

    def load(self, key: str, rulebook: Rulebook) -> Tab | None:
        """Return the tab with this key, or None. A file that cannot be read is left alone."""
        if key in self._unsaved:
            return self._unsaved.get(key)
        if not _KEY.fullmatch(key) or not self._path(key).is_file():
            return None
        try:
            return Tab.from_json(json.loads(self._path(key).read_bytes()), rulebook)
        except (OSError, ValueError, LookupError, TypeError, MinesweeperError) as error:
            logging.getLogger("agent").warning("%s cannot be opened: %s", self._path(key), error)
            return None

    def keep(self, key: str, tab: Tab) -> None:
        """Save the tab now, or soon if saving it is slow. The caller must hold the tab's lock."""
        if (wait := self._not_before.get(key, 0) - monotonic()) <= 0:
            self._write(key, tab)
        elif key not in self._unsaved:
            self._unsaved[key] = tab
            timer = Timer(wait, self._write_unsaved, [key])
            timer.daemon = True
            timer.start()

    def flush(self) -> None:
        for key in list(self._unsaved):
            self._write_unsaved(key)

    def _write_unsaved(self, key: str) -> None:
        if tab := self._unsaved.get(key):
            with tab.work.lock:
                self._write(key, tab)

    def _write(self, key: str, tab: Tab) -> None:
        began = monotonic()
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_bytes(self._path(key), json.dumps(tab.to_json()).encode(), force=True)
            self.error = None
        except (OSError, MinesweeperError) as error:
            self.error = f"This game cannot be saved, so it ends when the server stops: {error}"
        self._unsaved.pop(key, None)
        took = monotonic() - began
        self._not_before[key] = monotonic() + _WAIT_FACTOR * took if took > _QUICK_SECONDS else 0


class Workbench:
    """A new tab opens `first`, which is a name and a board. Tabs are saved in `folder`."""

    most_awake = 8  # tabs with a process for their rules; the others start one when needed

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
        self.rulebook = Rulebook(rule_file, matcher, budget, course)
        self._first = first
        self._tabs: OrderedDict[str, Tab] = OrderedDict()
        self._tabs_lock = Lock()

    def add_tab(self, like: Tab | None = None) -> str:
        """Add a tab and return its key. With `like`, it is a new game on that tab's board."""
        if first := (like.name, like.board) if like else self._first:
            tab = Tab(self.rulebook)
            if like:
                tab.configure(tab.options.changed(disabled=like.options.disabled))
            tab.open(*first)
        else:
            tab = Tab.dealt(self.rulebook)
        self.keep(key := secrets.token_hex(12), tab)
        with self._tabs_lock:
            self._mark_used(key, tab)
        return key

    def tab(self, key: str) -> Tab | None:
        with self._tabs_lock:
            tab = self._tabs.get(key)
            if not tab and self.store:
                tab = self.store.load(key, self.rulebook)
            if tab:
                self._mark_used(key, tab)
            return tab

    def _mark_used(self, key: str, tab: Tab) -> None:
        """Mark a tab as the latest used, and free what the least used tabs hold."""
        self._tabs[key] = tab
        self._tabs.move_to_end(key)
        for other_key, other in list(self._tabs.items())[: -self.most_awake]:
            if other.work.lock.acquire(blocking=False):
                self.rulebook.take_back(other.work.rules)
                other.work.lock.release()
                if len(self._tabs) > MOST_TABS:
                    del self._tabs[other_key]

    def keep(self, key: str, tab: Tab) -> str | None:
        """Save the tab. Return the reason if the last save failed."""
        if self.store is None:
            return None
        self.store.keep(key, tab)
        return self.store.error

    def close(self) -> None:
        for tab in list(self._tabs.values()):
            tab.work.stop()
            tab.work.rules.close()
        self.rulebook.rules().close()
        if self.store:
            self.store.flush()
