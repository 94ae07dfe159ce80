from agent.engine.experta.rule_set import python_rules as python_rules  # FORWARD
