from reviews.models.campaigns import Campaign, FrozenSilo, Round
from reviews.models.decisions import Act, Choice, Revocation
from reviews.models.reviewers import Link, Mail, Reviewer

__all__ = ["Act", "Campaign", "Choice", "FrozenSilo", "Link", "Mail", "Reviewer", "Revocation", "Round"]
