"""One object for each format. `registry` finds them, and `reading` tells them apart by content."""

from agent.formats import native as mine  # noqa: F401  # FORWARD
