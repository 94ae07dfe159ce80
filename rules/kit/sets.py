from rules.kit.facts import SharesMember as SharesMember  # FORWARD
