"""Why a connection cannot be used."""


class AccessError(Exception):
    """Says what is wrong and what to do, and never holds a secret. As text, it is the advice and then the details."""

    def __init__(self, advice: str, details: str = "") -> None:
        super().__init__(f"{advice} (Details: {details})" if details else advice)
        self.advice = advice
        self.details = details
        """A driver's or server's own words and codes, which a page may fold away."""


class LockedError(AccessError):
    """Another program holds a lock on the table or file, so the same may well succeed later."""


class StatementError(AccessError):
    """A database that is working refused a statement, for a cause that only its own words give."""
