"""The rule file of the workbench, which is loaded again whenever it is saved."""

import os
from contextlib import suppress
from pathlib import Path

from agent.engine.loader import SUFFIXES, read_rules
from agent.engine.options import Options, RuleFile
from agent.engine.worker import SubprocessRules
from agent.errors import BadInput, MinesweeperError
from agent.web.work import Work

# These play while the file has never loaded. With the built-in rules in their place, the user
# would think that the file had solved the board.
_NO_RULES = "an empty rule set", "from rules import Agent\nclass NoRules(Agent): pass"


class Rulebook:
    """The rule file that all tabs share. `options` has the last version of it that loaded.

    `error` says why the latest version did not load, and `version` counts the attempts. `work` is
    the class that runs a tab's jobs.
    """

    def __init__(
        self, path: str | None, matcher: str, budget: int, course: bool, work: type[Work] = Work
    ) -> None:
        self.path, self.work = path, work
        self.error: str | None = None
        self.version, self._stamp = 0, self._saved_at()
        try:
            rules = self._unloaded(self._read())
            rules.load()
        except MinesweeperError as error:
            if not (path and Path(path).is_file() and Path(path).suffix.lower() in SUFFIXES):
                raise
            self.error, rules = error.note.text, self._unloaded(_NO_RULES)
        self._spare = [rules]
        self.options = Options(rules.rule_file, matcher=matcher, budget=budget, course=course)

    @property
    def is_stale(self) -> bool:
        """True if the file was saved after the last attempt to load it."""
        return self._saved_at() != self._stamp

    @property
    def fallback(self) -> str:
        """A sentence that says which rules play while the file has an error."""
        if self.options.rule_file is _NO_RULES:
            return "No rule plays until the file loads."
        return f"The {'earlier' if self.options.rule_file else 'built-in'} rules are still in use."

    def rules(self) -> SubprocessRules:
        """Return a copy of the rules for one tab. It may not be loaded yet."""
        try:
            return self._spare.pop()
        except IndexError:
            return self._unloaded(self.options.rule_file)

    def take_back(self, rules: SubprocessRules) -> None:
        """Take the process of a tab's rules. The next new tab then need not start one."""
        heir = rules.hand_over()
        if heir and heir.rule_file is self.options.rule_file:
            self._spare = [heir]

    def follow_file(self, work: Work) -> None:
        """Load the file if it was saved since the last time. A failure is left in `error`."""
        if self.is_stale:
            with suppress(MinesweeperError):
                self.load(self.path, work)

    def reload(self, work: Work) -> None:
        if self.path is None:
            raise BadInput("there is no rule file to reload. Start with `serve --rules FILE`")
        self.load(self.path, work)

    def load(self, path: str | None, work: Work) -> None:
        """Load a file, or the built-in rules. If that fails, the earlier rules stay in use."""
        self.path = path
        stamp = self._saved_at()
        try:
            work.report(f"Loading {path or 'the built-in rules'}")
            rules = self._unloaded(self._read())
            work.waiting_on(rules, rules.load)
            self.error, self._spare = None, [rules]
            self.options = self.options.changed(source=rules.rule_file)
        except MinesweeperError as error:
            self.error = error.note.text
            raise
        finally:
            self.version, self._stamp = self.version + 1, stamp

    def _read(self) -> RuleFile | None:
        return None if self.path is None else (self.path, read_rules(self.path))

    def _unloaded(self, rule_file: RuleFile | None) -> SubprocessRules:
        return SubprocessRules(rule_file, wait=False, new_child=self.work.new_child)

    def _saved_at(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.path or "")
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size
