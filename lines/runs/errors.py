"""Why a delivery is not carried out."""


class Undeliverable(Exception):
    """An output did not reach its destination. The message holds no secret."""

    def __init__(self, message: str, *, delivery_id: int | None = None, locked: bool = False) -> None:
        super().__init__(message)
        self.delivery_id = delivery_id
        """Which is at fault, of several that go together."""
        self.locked = locked
        """It failed only as another program held a lock."""
