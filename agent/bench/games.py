from agent.bench import Trial as Trial  # noqa: F401, E402, RUF100  # FORWARD
from agent.bench import play_game as play_game  # noqa: F401, E402, RUF100  # FORWARD
