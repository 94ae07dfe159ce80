from agent.engine.experta.conditions import Sources as Sources  # FORWARD
from agent.engine.experta.conditions import Written as Written  # FORWARD
from agent.engine.experta.conditions import called as called  # FORWARD
