from agent.debug.why_not import rule_named as rule_named  # FORWARD
