"""The rule file that all tabs share."""

from agent.engine.apart import ApartRules
from agent.engine.loader import read_rules
from agent.engine.options import Recipe
from agent.errors import BadInput, MinesweeperError
from agent.web.work import Work


class Rulebook:
    """`path` comes from the command line. `recipe` has the last text of it that loaded."""

    def __init__(self, path: str | None, matcher: str, budget: int, course: bool) -> None:
        self.path = path
        self.error: str | None = None
        self._loaded = [ApartRules.of(path)]
        self.recipe = Recipe(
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
        self.recipe = self.recipe._replace(rule_file=rules.rule_file)
