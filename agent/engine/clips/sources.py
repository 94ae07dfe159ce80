from agent.engine.clips.syntax import bundle as bundle  # FORWARD
from agent.engine.clips.syntax import taken_in as taken_in  # FORWARD
