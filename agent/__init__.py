import rules
