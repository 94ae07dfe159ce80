"""Boards as people type, paste and export them, read by one method.

1. `rows` finds the lines that hold squares, once `marks` has taken the markup off each.
2. `wrapping` lists the ways to peel off underlines, sizes and labels.
3. `sheets` lists the ways to cut what is left into cells.
4. `symbols` lists what the symbols may mean.
5. `choice` lets the game decide: by `fit`, the numbers must agree with some layout.

Every way has a cost, which is 0 for the usual one, and the cheapest reading that fits is
taken. What it assumed is said, and so is any other reading that fits and costs little more.
"""
