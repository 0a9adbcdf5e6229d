"""The kinds of file, in the order in which they are applied. They are removed in the opposite one."""

from configuration.kinds.base import Kind
from configuration.kinds.campaigns import Campaigns
from configuration.kinds.cases import Cases
from configuration.kinds.checks import BuiltInChecks, Checks
from configuration.kinds.connections import Connections, Connectors
from configuration.kinds.destinations import Destinations
from configuration.kinds.ledger import MatchingRules, SavedQueries
from configuration.kinds.lines import Lines
from configuration.kinds.policy import DutyRules, Marks
from configuration.kinds.revisions import ArchivedLines, Palette, Revisions
from configuration.kinds.schedules import Schedules
from configuration.kinds.sensitive import SensitiveAttributes
from configuration.kinds.teams import Teams
from configuration.kinds.users import Users

_AFTER_USERS: list[Kind] = [
    SensitiveAttributes(),
    Connectors(),
    Connections(),
    Destinations(),
    Teams(),
    Revisions(),
    ArchivedLines(),
    Lines(),
    Cases(),
    Palette(),
    Schedules(),
    MatchingRules(),
    SavedQueries(),
    Marks(),
    DutyRules(),
    BuiltInChecks(),
    Checks(),
    Campaigns(),
]
KINDS: list[Kind] = [Users(_AFTER_USERS), *_AFTER_USERS]
