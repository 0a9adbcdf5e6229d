from ledger.models import OwnerEntry
from ledger.rules import Comparison, Rule, RuleSet
from tests.security.world import MARK, key


def extend(world):
    """The entries are stored as they are, since checking them would read the whole ledger."""
    rules = RuleSet((Rule(Comparison.TEXT, MARK, MARK, MARK),), MARK, (MARK,)).to_data()
    made, before = {"silo": MARK, "author": world.owner}, OwnerEntry.objects.count()
    OwnerEntry.objects.create(number=before + 1, kind="rules", rules=rules, **made)
    OwnerEntry.objects.create(number=before + 2, kind="unknown", accounts={key(12): key(12)}, reason=MARK, **made)
