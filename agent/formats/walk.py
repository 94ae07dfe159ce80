from agent.formats.reading import walk as walk  # FORWARD
