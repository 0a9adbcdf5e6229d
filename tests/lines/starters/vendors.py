"""Imitations of Microsoft Graph and of Okta, as the `answer` of a `WebServer`. Their data is made up.

They follow the vendors' API references in what a reader can get wrong, and give two records on a page.
"""

import re
from urllib.parse import urlencode

from tests.web_servers import Reply

PAGE = 2
SECRET = "a-made-up-secret"


class Graph:
    """`members` has the ids in each group. Only the properties in $select are given, as for most of them in Graph."""

    def __init__(self, url):
        self.url, self.objects, self.members, self.has_premium = url, {}, {}, True

    def add(self, kind, id, **properties):
        self.objects[id] = {"@odata.type": f"#microsoft.graph.{kind}", "id": id, **properties}

    def __call__(self, asked):
        if asked.path == "/tenant/oauth2/v2.0/token":
            assert (asked.form["client_secret"], asked.form["scope"]) == (
                SECRET,
                "https://graph.microsoft.com/.default",
            )
            return {"token_type": "Bearer", "expires_in": 3599, "access_token": "token"}
        if asked.headers["Authorization"] != "Bearer token":
            return self._error(401, "InvalidAuthenticationToken")
        selected = asked.query["$select"].split(",")
        if "signInActivity" in selected and not self.has_premium:
            return self._error(403, "Authentication_RequestFromNonPremiumTenantOrB2CTenant")
        match asked.path.split("/")[2:]:
            case ["users" | "groups" | "servicePrincipals" as plural]:
                found = [each for each in self.objects.values() if each["@odata.type"].endswith(plural[:-1])]
            case ["groups", group, "members"]:
                # Version 1.0 leaves service principals out of this list.
                every = (self.objects[member] for member in self.members.get(group, ()))
                found, selected = (
                    [each for each in every if "Principal" not in each["@odata.type"]],
                    ["@odata.type", *selected],
                )
            case ["servicePrincipals", member, "memberOf"]:
                found = [self.objects[group] for group, members in self.members.items() if member in members]
                selected = ["@odata.type", *selected]
        start = int(asked.query.get("$skiptoken", 0))
        page = {"@odata.context": f"{self.url}/v1.0/$metadata#directoryObjects"}
        if start + PAGE < len(found):
            page["@odata.nextLink"] = f"{self.url}{asked.path}?{urlencode(asked.query | {'$skiptoken': start + PAGE})}"
        shown = [
            {name: each.get(name) for name in selected if name in each or name != "signInActivity"}
            for each in found[start : start + PAGE]
        ]
        return page | {"value": shown}

    def _error(self, status, code):
        return Reply({"error": {"code": code, "message": code}}, status)


class Okta:
    def __init__(self, url):
        self.url, self.users, self.groups, self.members = url, {}, {}, {}

    def add_user(self, id, login, status="ACTIVE", last_login=None, **profile):
        self.users[id] = {
            "id": id,
            "status": status,
            "lastLogin": last_login,
            "passwordChanged": None,
            "type": {"id": "oty1"},
            "profile": {"login": login, "email": login, "mobilePhone": None, **profile},
            "credentials": {"password": {}, "provider": {"type": "OKTA", "name": "OKTA"}},
            "_links": {"self": {"href": f"{self.url}/api/v1/users/{id}"}},
        }

    def add_group(self, id, name, members, kind="OKTA_GROUP"):
        logos = [{"name": size, "href": f"{self.url}/{size}.png", "type": "image/png"} for size in ("medium", "large")]
        self.groups[id] = {
            "id": id,
            "objectClass": ["okta:user_group"],
            "type": kind,
            "profile": {"name": name, "description": None},
            "_links": {"logo": logos, "users": {"href": f"{self.url}/api/v1/groups/{id}/users"}},
        }
        self.members[id] = members

    def __call__(self, asked):
        if asked.headers["Authorization"] != f"SSWS {SECRET}":
            return Reply({"errorCode": "E0000011", "errorSummary": "Invalid token provided"}, 401)
        match asked.path.split("/")[3:]:
            case ["users"] if "filter" in asked.query:
                wanted = [
                    re.fullmatch(r'status eq "([A-Z_]+)"', part)[1] for part in asked.query["filter"].split(" or ")
                ]
                found = [user for user in self.users.values() if user["status"] in wanted]
            case ["users"]:
                found = [user for user in self.users.values() if user["status"] != "DEPROVISIONED"]
            case ["groups"]:
                found = list(self.groups.values())
            case ["groups", group, "users"]:
                found = [self.users[member] for member in self.members[group]]
        start = int(asked.query.get("after", 0))
        links = [f'<{self.url}{asked.target}>; rel="self"']
        if start + PAGE < len(found):
            links.append(f'<{self.url}{asked.path}?{urlencode(asked.query | {"after": start + PAGE})}>; rel="next"')
        return Reply(found[start : start + PAGE], headers={"Link": ", ".join(links)})
