"""Why a delivery is not carried out."""


class Undeliverable(Exception):
    """An output did not reach its destination. The message holds no secret."""
