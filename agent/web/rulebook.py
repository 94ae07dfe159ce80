"""The rule file of the workbench, which is loaded again whenever it is saved."""

from agent.engine.loader import read_rules
from agent.engine.options import Options
from agent.engine.worker import SubprocessRules
from agent.errors import BadInput, MinesweeperError
from agent.web.work import Work


class Rulebook:
    """The rule file that all tabs share. `options` has the last version of it that loaded."""

    def __init__(self, path: str | None, matcher: str, budget: int, course: bool) -> None:
        self.path = path
        self.error: str | None = None
        self._loaded = [SubprocessRules.of(path)]
        self.options = Options(
            self._loaded[0].rule_file, matcher=matcher, budget=budget, course=course
        )

    def rules(self) -> SubprocessRules:
        """Return a copy of the rules for one tab. It may not be loaded yet."""
        try:
            return self._loaded.pop()
        except IndexError:
            return SubprocessRules(self.options.rule_file, wait=False)

    def reload(self, work: Work) -> None:
        """Read the file again. If it no longer loads, the earlier rules stay in use."""
        if self.path is None:
            raise BadInput("there is no rule file to reload. Start with `serve --rules FILE`")
        work.report(f"Loading {self.path}")
        try:
            rules = SubprocessRules((self.path, read_rules(self.path)), wait=False)
            work.waiting_on(rules, rules.load)
        except MinesweeperError as error:
            self.error = error.note.text
            raise
        self.error, self._loaded = None, [rules]
        self.options = self.options.changed(source=rules.rule_file)
