"""Ways to draw a position. They take positions only, so none can show a hidden mine."""
