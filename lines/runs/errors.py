"""Why a request about a line or run, or a delivery, is not carried out."""


class Refused(Exception):
    """The message says why, and what to do instead. Nothing has changed."""


class Undeliverable(Exception):
    """An output did not reach its destination. The message holds no secret."""
