"""The indexed matcher, which gives the same activations as experta's Rete, but faster.

`plan` reads each rule's conditions, `codegen` writes the joins as Python, and `indexed` runs them.
"""

from agent.engine.experta.compat import StockMatcher
from agent.engine.experta.matcher.indexed import IndexedMatcher

MATCHERS = {"indexed": IndexedMatcher, "stock": StockMatcher}
