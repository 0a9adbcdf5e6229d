"""The last requests that a line has sent for each record. A request has no present state to be compared with."""

import secrets
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pyarrow as pa

from collectorweb.keys import seal
from lines.engine.tables import TableWriter
from lines.models.stored import in_home, name_in_home, stored_table
from plans.models import Plan, SentRequests
from plans.storage.tables import verified
from plans.wishes import LineWish, digest_of

FOLDER = "plans/sent"
_SCHEMA = pa.schema(
    {"record": pa.string(), "request": pa.string(), "plan": pa.int64(), "unknown": pa.bool_(), "at": pa.float64()}
    | {"scope": pa.string()}
)


@dataclass(frozen=True)
class Sending:
    plan: int
    unknown: bool
    """It may or may not have arrived."""
    at: float
    """As a timestamp."""
    scope: str = ""


class Sent:
    """Those of a plan's line and connection. Only who holds the connection's turn changes them."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_record: dict[str, dict[str, Sending]] = {}
        if stored := SentRequests.objects.filter(line=plan.line_id, connection=plan.connection).first():
            for rows in verified(stored.file, stored.sha256, stored.key).read():
                for record, request, *sending in zip(*rows.to_pydict().values(), strict=True):
                    self._by_record.setdefault(record, {})[request] = Sending(*sending)

    def last(self, wish: LineWish) -> Sending | None:
        """None unless this very request is among the last for its record."""
        return self._by_record.get(self._record_of(wish), {}).get(wish.digest)

    def note(self, wish: LineWish, sending: Sending | None) -> None:
        requests = self._by_record.setdefault(self._record_of(wish), {})
        if sending:
            requests[wish.digest] = replace(sending, scope=self._plan.scope)
        else:
            requests.pop(wish.digest, None)

    def forget_others(self, sent: Iterable[LineWish], wanted: Iterable[LineWish]) -> None:
        """Of each record for which something was sent, forgets the requests that are no longer wanted.

        Those of another scope stay, since the same key may there stand for someone else.
        """
        digests = {wish.digest for wish in wanted}
        for record in set(map(self._record_of, sent)):
            known = self._by_record.get(record, {})
            self._by_record[record] = {
                request: sending
                for request, sending in known.items()
                if request in digests or sending.scope != self._plan.scope
            }

    def write(self) -> dict[str, str]:
        """Gives what `point_to` takes. It is always encrypted, as a digest of a short value can be guessed."""
        in_home(FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
        key = seal(secrets.token_bytes(32))
        table = stored_table(f"{FOLDER}/{uuid.uuid4().hex}.parquet", key)
        rows = [
            {"record": record, "request": request, **vars(sending)}
            for record, requests in self._by_record.items()
            for request, sending in requests.items()
        ]
        writer = TableWriter(table, _SCHEMA, {"table": "sent"})
        writer.write(pa.RecordBatch.from_pylist(rows, _SCHEMA))
        writer.close()
        return {"file": name_in_home(table.path), "sha256": table.checksum(), "key": key}

    def point_to(self, written: dict[str, str]) -> None:
        SentRequests.objects.update_or_create(
            line_id=self._plan.line_id, connection=self._plan.connection, defaults=written
        )

    def _record_of(self, wish: LineWish) -> str:
        return digest_of(self._plan.system, wish.wish.record or wish.digest)
