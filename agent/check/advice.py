from agent.check.feedback import advice_for_file as steps  # noqa: F401, E402, RUF100  # FORWARD
