from agent.engine.worker import MOST_PRINTED as MOST_PRINTED  # FORWARD
