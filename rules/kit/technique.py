from rules.kit.base import rule_name as rule_name  # FORWARD
