"""One file per technique.

Each rule's docstring draws a position and, to its right, what the rule concludes
from it: `S` safe, `M` a mine. `?` is an unknown and `F` a flag. Tests run them all.
"""
