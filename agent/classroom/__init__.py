"""Two first-course Minesweeper programs on nested lists. See docs/classroom.md."""
