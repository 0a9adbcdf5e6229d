"""The settings that `line_call` and `line_source` share."""

from typing import Annotated

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, LineId


class CalledLine(Declaration):
    line: Annotated[LineId, Filled]
    """The id of the line to run."""
    revision: str = ""
    """The content hash of the revision to run. Without one, the published revision is run."""
