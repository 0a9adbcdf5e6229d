"""Why a connection cannot be used."""


class AccessError(Exception):
    """The message says what is wrong and what to do, and never holds a secret."""
