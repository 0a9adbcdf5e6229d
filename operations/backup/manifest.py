from datetime import datetime
from typing import Literal

from pydantic import BaseModel

MANIFEST = "backup.json"


class Manifest(BaseModel):
    format: Literal[1]
    made_at: datetime
    migrations: list[tuple[str, str]]
    """The last one of each app: the schema that the rows have."""
    key_check: str
    """Sealed with the master key."""
