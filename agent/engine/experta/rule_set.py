"""A class of experta rules, checked and ready to start engines."""

from collections.abc import Collection, Sequence
from functools import cached_property
from inspect import getattr_static

from experta import KnowledgeEngine, Rule

from agent.engine.api import RuleWarning
from agent.engine.experta import lint
from agent.engine.experta.compat import action_of, may_be_watching, recording_watches
from agent.engine.experta.engine import ExpertaEngine, WatchingEngine
from agent.engine.experta.faults import fault
from agent.engine.experta.hosted import members, playing_class
from agent.engine.experta.matcher import MATCHERS
from agent.engine.experta.written import Sources, Written
from agent.errors import RuleError, place_of
from agent.game.firing import Firing
from rules.guess import Guess
from rules.kit.board import Board
from rules.kit.technique import rule_name


class ExpertaRules:
    """It gets a `guess` rule if it has none.

    `watches` is what its file asked to watch on loading, or None if it never calls `watch`.
    """

    def __init__(
        self,
        rules: type[KnowledgeEngine],
        source: str,
        sources: Sources | None = None,
        watches: set[str] | None = None,
    ) -> None:
        self.source = source
        self.sources, self._watches = sources or Sources(), watches
        self.given = members(rules, Rule)
        self._refuse_mistakes()
        if not isinstance(getattr_static(rules, Guess.technique, None), Rule):
            bases = (Guess,) if issubclass(Guess, rules) else (rules, Guess)
            rules = type(rules.__name__, bases, {})
        self.rules = sorted(members(rules, Rule), key=lambda rule: -rule.salience)
        self.descriptions = {
            rule_name(rule): (rule.__doc__ or "").strip().split("\n")[0] for rule in self.rules
        }
        self._class = playing_class(rules)

    def _refuse_mistakes(self) -> None:
        for rule in self.given:
            if action_of(rule) is None:
                advice = "write it as @Rule(...) above a def"
                raise RuleError(f"{self.source}: a Rule has no action; {advice}")
            if any(lint.errors(Written(rule, None, 0, self.sources.own))):  # with no parsing
                line, *said = next(lint.errors(self.sources.written(rule)))
                cause = "; ".join(filter(None, said))
                raise RuleError(
                    f"{place_of(self.source, line)}: in rule {rule_name(rule)}: {cause}"
                )

    @cached_property
    def _warnings(self) -> list[RuleWarning]:
        text = self.sources.own
        if not text.tree.body:
            return []
        rules = list(map(self.sources.written, self.given))
        own = [rule for rule in rules if rule.source is text]
        found = [
            finding._replace(cause=f"in rule {rule_name(rule.element)}: {finding.cause}")
            for rule in own
            for finding in lint.in_rule(rule)
        ]
        found += lint.in_file(text.tree, rules, own)
        found.sort(key=lambda finding: finding.line or 0)
        return [RuleWarning(self.source, *finding) for finding in dict.fromkeys(found)]

    @property
    def warnings(self) -> Sequence[RuleWarning]:
        return self._warnings

    @property
    def asks(self) -> bool:
        return self._watches is not None or may_be_watching()

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> ExpertaEngine:
        knowledge = self._class.__new__(self._class)
        knowledge.__matcher__ = MATCHERS[matcher]
        knowledge.board, knowledge._disabled = board, disabled
        knowledge._firing = Firing("", (), (), board.grid)  # in case `__init__` calls a hook
        watches = None if self._watches is None else set(self._watches)
        try:
            with recording_watches(watches):
                knowledge.__init__()
                knowledge.reset()
        except (Exception, SystemExit) as error:
            raise fault(self.source, error) from error
        knowledge._begun = True
        if watches is None:
            return ExpertaEngine(knowledge, self)
        return WatchingEngine(knowledge, self, watches)
