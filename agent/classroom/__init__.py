"""Two Minesweeper programs for a first programming course. See docs/classroom.md."""
