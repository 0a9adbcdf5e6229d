"""Plans without the app that stores them, and a SCIM server with a few people on it."""

import json
from contextlib import closing
from dataclasses import asdict

from connections.formats.scim import CORE, ENTERPRISE
from connections.fulfilment import Action, Operation, Outcome, Result, Wish
from tests.web_servers import Scim

EVERY_KIND = "create set add remove add_member remove_member disable enable delete".split()
WIDE_BOUNDS = {
    "allow_changes": True,
    "allowed_operations": EVERY_KIND,
    "allowed_attributes": "userName title name emails addresses roles enterprise:department enterprise:manager".split(),
    "change_groups": True,
}


class Application(Scim):
    """Ada and Bob are in Sales, and Root is in Operators, which is in Admins."""

    def __init__(self, **options):
        super().__init__(**options)
        self.ids = {}
        for name in ("ada", "bob", "root"):
            self.add_user(
                name,
                externalId=f"E-{name}",
                title="Clerk",
                emails=[{"value": f"{name}@example.com", "type": "work", "primary": True}],
                roles=[{"value": "reader", "display": "Reader"}],
                **{ENTERPRISE: {"department": "Sales"}},
            )
        for name, members in {"Sales": "ada bob", "Treasury": "", "Operators": "root", "Admins": "Operators"}.items():
            self.add_group(name, *members.split())

    def add_user(self, name, **more):
        self.ids[name] = self.create(
            "Users", {"schemas": [f"{CORE}User", ENTERPRISE], "userName": name, "active": True, **more}
        )

    def add_group(self, name, *members):
        members = [{"value": self.ids[each]} for each in members]
        self.ids[name] = self.create("Groups", {"schemas": [f"{CORE}Group"], "displayName": name, "members": members})

    def set(self, user, path, value):
        self.patch("Users", self.ids[user], {"op": "replace", "path": path, "value": value})

    def state(self):
        """By name: each user without what the server keeps itself, and each group's members."""
        users, groups = self.get("Users")["Resources"], self.get("Groups")["Resources"]
        names = {each["id"]: each.get("userName") or each["displayName"] for each in users + groups}
        state = {
            names[each["id"]]: sorted(names.get(one["value"], "?") for one in each.get("members", []))
            for each in groups
        }
        for user in users:
            state[user["userName"]] = {
                name: sorted(value, key=lambda item: json.dumps(item, sort_keys=True))
                if isinstance(value, list)
                else value
                for name, value in user.items()
                if name not in ("id", "meta", "schemas")
            }
        return state


def wish(action, name, values=None, *, by="", **details):
    """A name with a capital is a group's."""
    key = f"Group {by or 'displayName'}={name}" if name.istitle() and not by else f"User {by or 'userName'}={name}"
    lists = {attribute: [texts] if isinstance(texts, str) else texts for attribute, texts in (values or {}).items()}
    return Wish(Action(action), key, lists, details=details)


def membership(action, group, user, **details):
    return Wish(Action(action), f"Group displayName={group}", member=f"User userName={user}", details=details)


def plan(connection, *wishes):
    """As it is after being stored."""
    with closing(connection.fulfiller()) as fulfiller:
        return [Operation(**_as_stored(each) | {"action": each.action}) for each in fulfiller.plan(wishes)]


def apply(connection, operations, *, perhaps_sent=False):
    with closing(connection.fulfiller()) as fulfiller:
        keys = [f"key-{position}" for position in range(len(operations))]
        outcomes = fulfiller.apply(operations, keys, perhaps_sent=perhaps_sent)
        return [Outcome(**_as_stored(each) | {"result": each.result}) for each in outcomes]


def results(outcomes):
    return [each.result for each in outcomes]


def reversal(connection, operations, outcomes):
    pairs = zip(operations, outcomes, strict=True)
    return connection.package.reversal([pair for pair in pairs if pair[1].result is Result.DONE])


def writes(server):
    return [asked for asked in server.asked if asked.method != "GET"]


def _as_stored(value):
    return json.loads(json.dumps(asdict(value)))
