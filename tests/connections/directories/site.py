"""A part of a test server's tree that one test has to itself. It is set up and read with OpenLDAP's own tools."""

import base64
import json
import uuid
from contextlib import closing
from dataclasses import asdict
from typing import get_args

from connections.formats.directory import value_as_text
from connections.formats.dn import escape_dn_value
from connections.fulfilment import Action, Operation, Outcome, Result, Wish
from connections.packages.ldap import LdapPackage
from connections.settings.bounds import EntryAction
from tests.samba import Samba

ATTRIBUTES = "cn sn uid title mail description manager employeeNumber telephoneNumber".split()
_BOOKKEEPING = {"whenchanged", "usnchanged", "dscorepropagationdata"}


def wish(action, entry, member="", /, details=None, **values):
    lists = {name: [given] if isinstance(given, str) else given for name, given in values.items()}
    return Wish(Action(action), entry, lists, member, details or {})


def kinds(operations):
    return [f"{each.action} {each.name} {each.member}".strip() for each in operations]


def results(outcomes):
    return [outcome.result.value for outcome in outcomes]


def ldif(dn, **values):
    pairs = [("dn", dn)] + [
        (name, value) for name, given in values.items() for value in ([given] if isinstance(given, str) else given)
    ]
    encoded = ((name, base64.b64encode(value.encode()).decode()) for name, value in pairs)
    return "".join(f"{name}:: {value}\n" if value else f"{name}:\n" for name, value in encoded) + "\n"


class Site:
    def __init__(self, server):
        self.server = server
        self.is_domain = isinstance(server, Samba)
        self.top = server.new_unit()
        self.tag = uuid.uuid4().hex[:6]
        self.people, self.groups, self.leavers = (f"ou={name},{self.top}" for name in ("people", "groups", "leavers"))
        units = (self.people, self.groups, self.leavers)
        server.change("".join(ldif(dn, objectClass="organizationalUnit") for dn in units))
        self.person_class = "user" if self.is_domain else "inetOrgPerson"
        self.group_class = "group" if self.is_domain else "groupOfNames"
        self.id_attribute = "objectGUID" if self.is_domain else "entryUUID"
        self.multivalued = "otherTelephone" if self.is_domain else "mail"

    def settings(self, **more):
        bounds = {
            "allow_changes": True,
            "allowed_operations": list(get_args(EntryAction)),
            "allowed_subtrees": [self.top],
            "allowed_attributes": [*ATTRIBUTES, self.multivalued],
        }
        return self.server.settings() | bounds | more

    def package(self, **more):
        return LdapPackage.model_validate(self.settings(**more))

    def unit(self, name, under=None):
        dn = f"ou={name},{under or self.top}"
        self.server.change(ldif(dn, objectClass="organizationalUnit"))
        return dn

    def person(self, name, under=None, **values):
        dn = f"cn={escape_dn_value(name)},{under or self.people}"
        enabled = {"userAccountControl": "66080"} if self.is_domain else {}
        self.server.change(ldif(dn, objectClass=self.person_class, **({"sn": name} | enabled | values)))
        return dn

    def group(self, name, *members, **values):
        dn = f"cn={name},{self.groups}"
        listed = {"member": members or ([] if self.is_domain else [""])} if "objectClass" not in values else {}
        self.server.change(ldif(dn, **({"objectClass": self.group_class} | listed | values)))
        return dn

    def modify(self, dn, edit, name, *values):
        lines = "".join(f"{name}: {value}\n" for value in values)
        self.server.change(f"{ldif(dn).strip()}\nchangetype: modify\n{edit}: {name}\n{lines}")

    def move(self, dn, rdn, parent):
        self.server.tool("ldapmodrdn", "-r", "-s", parent, dn, rdn)
        return f"{rdn},{parent}"

    def state(self, base=None, scope="sub"):
        """Every entry by its DN in lower case, with sorted values."""
        wanted = ["*", "entryUUID", "pwdAccountLockedTime"]
        text = self.server.tool(
            "ldapsearch", "-LLL", "-o", "ldif-wrap=no", "-s", scope, "-b", base or self.top, *wanted
        )
        entries = {}
        for record in text.strip().split("\n\n"):
            values = {}
            for line in record.splitlines():
                name, _, value = line.partition(":")
                data = base64.b64decode(value[1:]) if value.startswith(":") else value.strip().encode()
                values.setdefault(name.lower(), []).append(value_as_text(name.lower(), data))
            [dn] = values.pop("dn")
            entries[dn.lower()] = {name: sorted(items) for name, items in values.items() if name not in _BOOKKEEPING}
        return entries

    def entry(self, dn):
        [values] = self.state(dn, "base").values()
        return values

    def guid(self, dn):
        return self.entry(dn)[self.id_attribute.lower()][0]

    def members(self, dn, attribute="member"):
        return sorted(value.lower() for value in self.entry(dn).get(attribute.lower(), []))

    def is_disabled(self, dn):
        values = self.entry(dn)
        return bool(int(values["useraccountcontrol"][0]) & 2) if self.is_domain else "pwdaccountlockedtime" in values

    def plan(self, *wishes, **settings):
        with closing(self.package(**settings).fulfiller()) as fulfiller:
            planned = fulfiller.plan(wishes)
        assert all(each.wishes and max(each.needs, default=-1) < at for at, each in enumerate(planned))
        return [Operation(**_stored(each) | {"action": each.action}) for each in planned]

    def apply(self, operations, perhaps_sent=False, **settings):
        """In batches that end where an operation needs another, as plans are applied."""
        assert not any(each.problem for each in operations), operations
        batches = [[]]
        for at, operation in enumerate(operations):
            if max(operation.needs, default=-1) >= at - len(batches[-1]):
                batches.append([])
            batches[-1].append(operation)
        with closing(self.package(**settings).fulfiller()) as fulfiller:
            outcomes = [
                outcome
                for batch in batches
                for outcome in fulfiller.apply(batch, [""] * len(batch), perhaps_sent=perhaps_sent)
            ]
        return [Outcome(**_stored(each) | {"result": each.result}) for each in outcomes]

    def fulfil(self, *wishes, **settings):
        """Plans and applies. All must be done, and a second plan empty. Gives the operations with their outcomes."""
        operations = self.plan(*wishes, **settings)
        outcomes = self.apply(operations, **settings)
        assert all(each.result is Result.DONE for each in outcomes), outcomes
        second = self.plan(*wishes, **settings)
        assert not second, second
        return list(zip(operations, outcomes, strict=True))

    def undo(self, done, **settings):
        reversal = self.package(**settings).reversal(done)
        outcomes = self.apply(reversal.operations, **settings)
        assert all(each.result is Result.DONE for each in outcomes), outcomes
        return list(zip(reversal.operations, outcomes, strict=True))

    def there_and_back(self, *wishes, **settings):
        """Fulfils and undoes, which must restore the first state. Gives the operations, and the state in between."""
        first = self.state()
        done = self.fulfil(*wishes, **settings)
        between = self.state()
        assert between != first
        self.undo(done, **settings)
        assert self.state() == first, (self.state(), first)
        return [operation for operation, _ in done], between

    def problems(self, *wishes, **settings):
        return [operation.problem for operation in self.plan(*wishes, **settings)]


def _stored(value):
    return json.loads(json.dumps(asdict(value)))
