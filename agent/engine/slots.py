from agent.engine.dump import JESS_SLOTS  # noqa: F401  # FORWARD
