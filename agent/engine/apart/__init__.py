from agent.engine.worker import Interrupted as Interrupted  # FORWARD
from agent.engine.worker import SubprocessEngine as ApartEngine  # noqa: F401  # FORWARD
from agent.engine.worker import SubprocessRules as ApartRules  # noqa: F401  # FORWARD
from agent.engine.worker import on_engine as on_engine  # FORWARD
from agent.engine.worker import on_rules as on_rules  # FORWARD
