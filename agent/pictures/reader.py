from agent.formats.picture.reader import read_picture as read_picture  # noqa: F401, E402, RUF100  # FORWARD
