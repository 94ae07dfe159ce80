# ruff: noqa: RUF100, I001
from agent.review import player_revealed as player_revealed  # noqa: F401, E402  # FORWARD
from agent.review import recorded as recorded  # noqa: F401, E402  # FORWARD
