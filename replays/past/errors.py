from lines.engine.errors import LineError


class NotKept(LineError):
    """Something that a past run would need is not there, so nothing can be said of it."""

    code = "input_not_kept"
