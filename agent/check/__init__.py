"""Test rule files for soundness and strength, and mark a class of them.

1. `submissions` finds each student's rule file.
2. `exam` and `ladder` hold the fields that every file plays.
3. `report` runs one file in a child process, where `probes` watch it, and `audit` tests its moves.
4. `marking` turns the reports into points.
5. `feedback` writes the advice, the JSON, the spreadsheet and the pages.
"""

from pathlib import Path

SKELETONS = Path(__file__).with_name("skeletons")  # the files that `check --skeleton` prints
