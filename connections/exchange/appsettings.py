"""Reading a package's settings from appsettings.agent.json. Notes name settings, and never give their values."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from connections.exchange import OWN_SECTION, ImportRefused
from connections.exchange.configuration import Described

_STRING = r'("(?:[^"\\\n]|\\.)*+")'
# .NET allows comments and trailing commas, and manuals put "..." for what they leave out.
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\.\.\.(?:[ \t]*,)?")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_PAIR = re.compile(r"""([^=;]++)=\s*+("(?:[^"]|"")*+"|'(?:[^']|'')*+'|[^;]*+)\s*+(?:;[;\s]*+|\Z)""")
_SERVER = re.compile(r"(?:(?P<scheme>ldaps?)://)?(?P<host>[^:/]+)(?::(?P<port>[0-9]{1,5}))?/?", re.IGNORECASE)
_SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_DIALECTS = {"postgres": "postgresql", "npgsql": "postgresql", "mysql": "mysql", "oracle": "oracle", "sqlite": "sqlite"}


class Section:
    """Settings whose names, as in .NET, have no letter case. It knows which ones were never taken."""

    def __init__(self, values: object) -> None:
        self._values = (
            {name.lower(): (name, value) for name, value in values.items()} if isinstance(values, dict) else {}
        )

    def take(self, *names: str) -> Any:
        taken = [self._values.pop(name.lower())[1] for name in names if name.lower() in self._values]
        return taken[0] if taken else None

    def text(self, *names: str) -> str:
        value = self.take(*names)
        return "" if value is None else str(value)

    def left(self) -> list[str]:
        return [name for name, _ in self._values.values()]


def read_sections(data: bytes) -> Section:
    """Each connection's settings, by its identifier."""
    try:
        text = data.decode(json.detect_encoding(data))
        for pattern in (_COMMENT, _TRAILING_COMMA):
            text = pattern.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        document = json.loads(text)
        json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ImportRefused(f"The settings file is not JSON: line {error.lineno}: {error.msg}. Correct it.") from None
    except (ValueError, RecursionError):
        raise ImportRefused("The settings file is not JSON in UTF-8. Correct it.") from None
    if not isinstance(sections := Section(document).take("Connections"), dict):
        raise ImportRefused('The settings file has no "Connections" section. Check the file.')
    return Section(sections)


class Translation:
    """One connection's section as our settings. `folder` is where the settings file lies, if that is known."""

    def __init__(self, connection: Described, values: object, folder: Path | None) -> None:
        self.notes: list[str] = []
        self._connection, self._section, self._folder = connection, Section(values), folder
        self.whole = isinstance(own := self._section.take(OWN_SECTION), dict)
        """The section came from an export, so a setting that it lacks is at its default."""
        reader = {"csv": self._csv, "sql": self._sql, "ldap": self._ldap}.get(connection.package, self._file)
        given = own if self.whole else reader()
        self.settings: dict[str, Any] = {name: value for name, value in given.items() if value not in ("", None)}
        self.notes += [f"the setting {name} was not carried over." for name in self._section.left()]

    def _file(self) -> dict[str, Any]:
        return {"path": self._path(self._section.text("Path"), "Path")}

    def _csv(self) -> dict[str, Any]:
        names = {"separator": "Separator", "encoding": "Encoding", "skip_lines": "NumberOfLinesToSkip"}
        return self._file() | {ours: self._section.text(theirs) for ours, theirs in names.items()}

    def _sql(self) -> dict[str, Any]:
        text, query = self._section.text("ConnectionString"), self._section.text("SqlCommand")
        settings: dict[str, Any] = {"tables": [{"name": self._dataset("query"), "query": query}] if query else None}
        if text.startswith("sqlite:///"):
            return settings | self._sqlite(text.removeprefix("sqlite:///"))
        return settings | ({"url": text} if not text or re.match(r"[\w+]+://", text) else self._from_pairs(text))

    def _from_pairs(self, text: str) -> dict[str, Any]:
        """Reads a connection string such as `Server=db;Database=hr;User ID=me;Password=…`."""
        values, position = {}, 0
        while pair := _PAIR.match(text, position):
            value, position = pair[2].strip(), pair.end()
            values[pair[1].strip()] = value[1:-1].replace(value[0] * 2, value[0]) if value[:1] in ("'", '"') else value
        pairs = Section(values)
        server = pairs.text("Host", "Server", "Data Source", "DataSource", "Filename").removeprefix("tcp:")
        if not server or position < len(text):
            self.notes.append("ConnectionString could not be read.")
            return {}
        hints = f"{self._connection.package_name} {self._section.text('ProviderClassFullName')}".lower()
        usual = "postgresql" if "host" in map(str.lower, values) else "mssql"
        dialect = next((dialect for hint, dialect in _DIALECTS.items() if hint in hints), usual)
        is_file = dialect == "sqlite" or server.lower().endswith(_SQLITE_SUFFIXES)
        settings = self._sqlite(server) if is_file else _server_settings(dialect, server, pairs)
        self.notes += [f"{name} in ConnectionString was not carried over." for name in pairs.left()]
        return settings

    def _sqlite(self, file: str) -> dict[str, Any]:
        path = self._path(file, "ConnectionString")
        return {"url": path and f"sqlite:///{path}"}

    def _ldap(self) -> dict[str, Any]:
        section, servers = self._section, []
        secure = section.text("EnableSSL").lower() not in ("", "false")
        for each in map(Section, listed if isinstance(listed := section.take("Servers"), list) else []):
            address = _SERVER.fullmatch(host := each.text("Server"))
            server = {"host": address["host"] if address else host, "base_dn": each.text("BaseDN")}
            servers.append(server | ({"port": address["port"]} if address and address["port"] else {}))
            secure |= host.lower().startswith("ldaps:")
            self.notes += [f"{name} of a server was not carried over." for name in each.left()]
        kind, login, password = section.text("AuthType").lower(), section.text("Login"), section.text("Password")
        if kind not in ("", "basic", "anonymous"):
            # That server was not getting the password in the clear, and must not start to.
            self.notes.append("AuthType was not carried over: the login and password are sent over TLS instead.")
            secure = True
        if servers and not secure:
            self.notes.append("EnableSSL is not true, so the password will cross the network in the clear.")
        condition = section.text("Filter")
        return {
            "servers": servers or None,
            "security": ("ldaps" if secure else "none") if servers else None,
            "tables": [{"name": self._dataset("entries"), "filter": condition}] if condition else None,
        } | ({} if kind == "anonymous" else {"login": login, "password": password})

    def _dataset(self, usual: str) -> str:
        """The file names no table, but the transformations may."""
        names = {step["table"].partition("_")[2] for step in self._connection.transformations if "table" in step}
        return names.pop() if len(names) == 1 and all(names) else usual

    def _path(self, text: str, setting: str) -> str:
        if re.match(r"[A-Za-z]:|\\\\", text):
            self.notes.append(f"{setting} is a Windows path, and was not carried over.")
        elif text.startswith("/"):
            return text
        elif text and self._folder:
            return os.path.normpath(self._folder / text.replace("\\", "/"))
        elif text:
            self.notes.append(f"{setting} is relative to the settings file, whose place on the server is not known.")
        return ""


def _server_settings(dialect: str, server: str, pairs: Section) -> dict[str, Any]:
    host, _, port = server.partition(",")
    port = port.strip() or pairs.text("Port")
    user = quote(pairs.text("User ID", "UserID", "UID", "User", "Username", "User Name"), safe="")
    url = f"{dialect}://{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}"
    url += f"/{pairs.text('Database', 'Initial Catalog')}"
    if dialect == "postgresql" and (mode := pairs.text("SSL Mode", "SslMode").lower()):
        url += "?" + urlencode({"sslmode": re.sub("^verify-?", "verify-", mode)})
    return {"url": url, "password": pairs.text("Password", "PWD")}
