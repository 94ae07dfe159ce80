"""The game itself: what a player sees, where the mines are, and who keeps the two apart."""
