"""Short ways to a reviewer's page, and to what it shows."""

import re

from django.test import Client
from lxml import html

from reviews import links
from tests.reviews import firm as made

OUR_WORDS = re.compile(
    r"\b(silo|dataset|ledger|load(ed|ing)?|line|finding|campaign|round|item|snapshot|identity|identities|run|role)s?\b",
    re.IGNORECASE,
)


def our_words_in(text):
    """The firm has a group that is called so."""
    return OUR_WORDS.findall(text.replace("Ledger users", ""))


def all_words(answer):
    """Also those that only a screen reader, a tooltip or a dialog says."""
    page = html.fromstring(answer.content)
    return " ".join(page.xpath("//text() | //@aria-label | //@title | //@placeholder | //@data-ask"))


class Manager(Client):
    """Has opened their personal link."""

    def __init__(self, round, name="Mia"):
        super().__init__()
        self.reviewer = made.reviewer(round, name)
        self.token = links.issue(self.reviewer)
        self.address = self.post("/review/open/", {"link": self.token})["Location"]

    def page(self, **query):
        return self.get(self.address, query)

    def card(self, words):
        [found] = html.fromstring(self.page().content).xpath("//article[contains(string(.//h3), $words)]", words=words)
        return found

    def question(self, words):
        return self.card(words).xpath(".//form/@action")[0]

    def click(self, address, choice, **more):
        """As the page's script does."""
        return self.post(address, {"choice": choice, **more}, headers={"Accept": "application/json"})


def text_of(element):
    return " ".join(element.text_content().split())
