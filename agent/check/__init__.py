"""Test rule files for soundness and strength, and mark a class of them.

1. `submissions` finds each student's rule file, with the help of `archives` and `sites`.
2. `exam` and `ladder` hold the fields that every file plays.
3. `report` runs one file in a child process, where `probes` watch it and `helpers` tests its two
   functions. `relay` carries its moves, `audit` tests them, and `blame` finds the rule behind a
   wrong one.
4. `copies` compares the files by their `outline`.
5. `marking` turns the reports into points, and `advice` into a next step.
6. `feedback`, `pages` and `gradebook` write the results. `result` is the way in from Python.
"""

from pathlib import Path

SKELETONS = Path(__file__).with_name("skeletons")  # the files that `check --skeleton` prints
