from agent.engine.experta.conditions import Sources as Sources  # noqa: F401, E402  # FORWARD
from agent.engine.experta.conditions import Written as Written  # noqa: F401, E402  # FORWARD
from agent.engine.experta.conditions import called as called  # noqa: F401, E402  # FORWARD
