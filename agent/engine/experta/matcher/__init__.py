"""The indexed matcher, which gives the same activations as experta's Rete, but faster.

`plan` reads each rule's conditions, `codegen` writes the joins as Python, and `indexed` runs them.
`dormant` puts off writing the branches of a rule with many ORs, and `timed` is for the profile.
"""

from agent.engine.experta.compat import StockMatcher
from agent.engine.experta.matcher.indexed import IndexedMatcher
from agent.engine.experta.matcher.timed import TimedMatcher as TimedMatcher

MATCHERS = {"indexed": IndexedMatcher, "stock": StockMatcher}
TIMED = "timed"  # The name of `TimedMatcher`. Only the profile asks for it.
