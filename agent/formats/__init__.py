"""One object for each format. `registry` finds them, and `reading` tells them apart by content."""
