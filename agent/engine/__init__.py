"""Rule engines, with facts kept in step with a board. Nothing here knows where a mine is."""
