"""The settings of a campaign. Its form, its YAML and its schema in the API all follow from this."""

from datetime import date
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import DestinationName, Filled, Identifier, LongText, ViewQuery

_Short = StringConstraints(max_length=200, pattern=r"^[^\x00-\x1f]*$")
_Name = Annotated[str, StringConstraints(min_length=1, max_length=600, pattern=r"^[^\x00]*$")]

MONTHS_BETWEEN_ROUNDS = {"monthly": 1, "quarterly": 3, "half-yearly": 6, "yearly": 12}


class CampaignDefinition(Declaration, title="Campaign"):
    """Who is asked whether which access is still needed, by when, and how often."""

    format: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)] = 1
    """The version of this format."""
    id: Identifier
    """Names the campaign in addresses, commands and files."""
    name: Annotated[str, _Short, Filled]
    """What reviewers see, such as "Access in Finance"."""
    owner: Annotated[str, _Short, Filled]
    """The name of the user who answers for it. Reviewers are told to ask them."""
    team: Annotated[str, _Short] = ""
    """The name of the team that it belongs to. It covers only what that team's lines may read."""

    silos: list[_Name] = Field([], max_length=1_000)
    """Only the groups and permissions of these silos."""
    applications: list[_Name] = Field([], max_length=1_000)
    """Only the permissions of these applications, by id or name. With `silos`, what is in either counts."""
    organisations: list[_Name] = Field([], max_length=1_000)
    """Only the people of these organisations and of those below them, by id or name."""
    only_privileged: bool = False
    """Only what is marked as privileged."""
    disabled_too: bool = False
    """Whether the access of disabled accounts is reviewed too."""
    query: Annotated[ViewQuery, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")] = ""
    """Only the rows of this SELECT, which gives `account_silo`, `account`, `kind`, `silo` and `id` as `access` does."""

    decided_by: Literal["manager", "owner", "user"] = "manager"
    """The person's manager, the application's owner, or the user named in `reviewer`."""
    reviewer: Annotated[str, _Short] = ""
    """The name of the user who decides, if `decided_by` is `user`."""
    fallback: Annotated[str, _Short] = ""
    """The name of the user who decides where that is nobody, has left, cannot be reached, or holds the access."""

    due_on: date | None = Field(None, ge=date(2000, 1, 1), le=date(2200, 1, 1))
    """The due date of the first round. Without one, `days_to_decide` counts."""
    days_to_decide: int = Field(14, ge=1, le=365)
    """A round is due this many days after it starts."""
    days_of_grace: int = Field(7, ge=0, le=90)
    """A round with open questions closes this many days after its due date. They stay undecided."""
    escalate: bool = True
    """After the due date, open questions go to the reviewer's own manager, or else to the fallback."""
    repeat: Literal["never", "monthly", "quarterly", "half-yearly", "yearly"] = "never"
    """Once a person has started the first round, the others start by themselves."""

    destination: Annotated[DestinationName, _Short] = ""
    """The mail destination whose server and sender are used. Without one, only people who sign in can decide."""
    message: Annotated[LongText, StringConstraints(max_length=2_000, pattern=r"^[^\x00]*$")] = ""
    """A few words to the reviewers, in their mail and on their page."""
    remind_every_days: int = Field(4, ge=0, le=90)
    """Reviewers with open questions are reminded this often, and on the due date. 0 is never."""
    personal_links: bool = True
    """Whether a mail has a link that works without signing in."""

    tabs: ClassVar = {
        "Campaign": ["id", "name", "owner", "team"],
        "Which access": ["silos", "applications", "organisations", "only_privileged", "disabled_too", "query"],
        "Who decides": ["decided_by", "reviewer", "fallback"],
        "When": ["due_on", "days_to_decide", "days_of_grace", "escalate", "repeat"],
        "Mail": ["destination", "message", "remind_every_days", "personal_links"],
    }

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("format",)

    @model_validator(mode="after")
    def _names_its_reviewer(self) -> Self:
        if self.decided_by == "user" and not self.reviewer:
            raise ValueError("Name the user who decides, as `reviewer`.")
        return self

    def to_data(self) -> dict[str, object]:
        return {name: str(value) if isinstance(value, date) else value for name, value in super().to_data().items()}
