"""Reads the rows of a check's query as findings."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from collectorweb.declarations.wording import did_you_mean, listed
from findings.declaration import CheckDefinition
from findings.models import Severity
from ledger.asking.confined import QueryFault
from ledger.concepts import Concept

MAX_ROW_BYTES = 100_000
_MAX_SENTENCE = 1_000
_MAX_INDEXED = 600
"""PostgreSQL refuses a longer text in an index."""
_COLUMN_IN_BRACES = re.compile(r"\{([^{}]+)\}")
_NUL = re.compile(rb"(?<!\\)((?:\\\\)*)\\u0000")
_SEVERITIES = {severity.label: severity.value for severity in Severity}
_RECORDS = {concept.value for concept in Concept if not concept.is_link}

_decode = json.JSONDecoder(parse_constant=str).decode


@dataclass(frozen=True)
class Found:
    """One row, with the fields that a `Finding` takes from it."""

    concept: str
    silo: str
    record_id: str
    identity_silo: str
    identity: str
    severity: int
    sentence: str
    together: str
    facts: dict[str, Any]

    def subjects(self) -> set[tuple[str, str, str]]:
        """The other records that its `access` names, each by concept, silo and id."""
        named = set()
        for held in filter(None, self.facts.get("access") or ()):
            named.add(("account", _indexed(held.get("account_silo")), _indexed(held.get("account"))))
            if held.get("kind") in ("group", "permission"):
                named.add((held["kind"], _indexed(held.get("silo")), _indexed(held.get("id"))))
        return {subject for subject in named if subject[2]} - {(self.concept, self.silo, self.record_id)}


class Answer:
    """A query's rows by their keys. They stay as JSON until they are wanted, as most are the same every night."""

    def __init__(self, definition: CheckDefinition, columns: Mapping[str, str], lines: list[bytes]) -> None:
        """Raises `QueryFault` unless every row is a finding of its own."""
        self._definition = definition
        self.columns = list(columns)
        self._moments = {name for name, kind in columns.items() if kind.startswith("TIMESTAMP")}
        self._require_columns(columns)
        self.lines: dict[str, bytes] = {}
        self.people: dict[str, tuple[str, str]] = {}
        """The silo and the id of the person behind each row that has one."""
        for line in lines:
            self._add(_NUL.sub(rb"\1\\ufffd", line) if b"\\u0000" in line else line)

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines)

    def __contains__(self, key: str) -> bool:
        return key in self.lines

    def __getitem__(self, key: str) -> Found:
        facts, definition = self._facts(self.lines[key]), self._definition
        by_key = f"{definition.name}: {', '.join(f'{{{name}}}' for name in definition.key)}"
        return Found(
            self._concept(facts),
            _indexed(facts.get("silo")),
            _indexed(facts.get("id")),
            *self.people.get(key, ("", "")),
            _SEVERITIES[facts.get("severity") or definition.severity],
            self._filled(definition.sentence or by_key, facts),
            self._filled(definition.together, facts),
            facts,
        )

    def _add(self, line: bytes) -> None:
        if len(line) > MAX_ROW_BYTES:
            raise QueryFault(f"A row is larger than the limit of {MAX_ROW_BYTES:,} bytes. Select less.")
        facts = self._facts(line)
        values = [facts[name] for name in self._definition.key]
        if None in values or "" in values:
            empty = next(name for name in self._definition.key if facts[name] in (None, ""))
            raise QueryFault(f'A row has nothing in "{empty}", which identifies it. Leave it out, or use coalesce().')
        key = key_of(zip(self._definition.key, values, strict=True))
        if key in self.lines:
            same = ", ".join(f"{name} = {str(facts[name])[:100]}" for name in self._definition.key)
            raise QueryFault(f"Two rows have {same}. Add a column to `key`, or group the rows.")
        if (severity := facts.get("severity")) and str(severity) not in _SEVERITIES:
            raise QueryFault(f'A row has the severity "{str(severity)[:100]}". Give one of {listed(_SEVERITIES)}.')
        self.lines[key] = line
        names = ("silo", "id") if self._concept(facts) == "identity" else ("identity_silo", "identity")
        if all(person := (_indexed(facts.get(names[0])), _indexed(facts.get(names[1])))):
            self.people[key] = person

    def _facts(self, line: bytes) -> dict[str, Any]:
        return dict(zip(self.columns, _decode(line.decode()), strict=True))

    def _concept(self, facts: Mapping[str, Any]) -> str:
        concept = str(facts.get("about") or self._definition.about)
        return concept if concept in _RECORDS and facts.get("id") is not None else ""

    def _filled(self, template: str, facts: Mapping[str, Any]) -> str:
        def words(match: re.Match[str]) -> str:
            if match[1] not in facts:
                return match[0]
            value = facts[match[1]]
            return value[:10] if value and match[1] in self._moments else _in_words(value)

        return _COLUMN_IN_BRACES.sub(words, template).strip()[:_MAX_SENTENCE]

    def _require_columns(self, columns: Mapping[str, str]) -> None:
        definition = self._definition
        named = {
            "key": definition.key,
            "sentence": _COLUMN_IN_BRACES.findall(definition.sentence),
            "together": _COLUMN_IN_BRACES.findall(definition.together),
            "worse_when": list(definition.worse_when),
        }
        for setting, names in named.items():
            if unknown := [name for name in names if name not in columns]:
                hint = did_you_mean(unknown[0], columns) or f" It gives {listed(columns)}."
                raise QueryFault(f'`{setting}` names "{unknown[0]}", but the query gives no such column.{hint}')
        if "access" in columns and not re.fullmatch(r"STRUCT\(.*\)\[\]", columns["access"]):
            raise QueryFault('The column "access" must be a list of structs. If it is something else, rename it.')


def key_of(columns: Iterable[tuple[str, object]]) -> str:
    """A finding's `key`, from the names and values of the columns that identify it."""
    return hashlib.blake2b(repr(sorted(columns)).encode(), digest_size=16).hexdigest()


def _indexed(value: object) -> str:
    return "" if value is None else str(value)[:_MAX_INDEXED]


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return listed(map(_in_words, value), most=10)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return (
        "(none)" if value is None else json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
    )
