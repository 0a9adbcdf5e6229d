"""Sorts each reviewer's items into questions.

| Items | Make |
| With a reason of `ASKED_SINGLY` | A question each, which also covers what the account holds only through it |
| With a reason about their account | One question for the account |
| Only new | One for each block |
| Without a reason | For each organisation: one for each of its largest blocks, and one for the rest |

A block is all that exactly the same people hold, so "these 12 people have these 9" is true of it. What was kept last
time is never in one question with what was not. An application's owner gets blocks by application.
"""

import pyarrow as pa

from ledger.reading import Ledger
from reviews.reasons import ASKED_SINGLY, OF_THE_ACCOUNT
from reviews.tables import Tables

_BLOCKS_THE_FIRST_TIME = 3
_BLOCKS_IF_KEPT = 1
_SMALLEST_BLOCK = 4


def in_questions(ledger: Ledger, tables: Tables, by_application: bool) -> pa.Table:
    """The items in their final order, with `question` and `in_group`. A question's first item leads it."""
    return ledger.select(
        f"""
        WITH placed AS (
            SELECT item.*,
                   CASE WHEN lead.thing IS NOT NULL THEN lead.thing
                        WHEN item.reasons & {ASKED_SINGLY:d} > 0 THEN item.thing END AS lead,
                   CASE WHEN item.reasons & {OF_THE_ACCOUNT:d} > 0 THEN 'account ' || item.account
                        WHEN $by_application THEN concat_ws(' ', catalogue.silo, catalogue.application_node)
                        ELSE holders.peer_group::VARCHAR END AS topic,
                   item.was_kept AND item.reasons = 0 AS is_approved,
                   CASE WHEN holders.is_personal THEN holders.person ELSE holders.node END AS holder
            FROM reviewed AS item
            JOIN holders ON holders.node = item.account
            JOIN catalogue ON catalogue.node = item.thing
            LEFT JOIN (FROM reviewed WHERE reasons & {ASKED_SINGLY:d} > 0 AND entry = thing) AS lead
              ON (lead.account, lead.thing, lead.reviewer) = (item.account, item.entry, item.reviewer)
        ),
        held_by AS (
            SELECT reviewer, topic, reasons, is_approved, thing, bit_xor(DISTINCT hash(holder)) AS block,
                   count(DISTINCT holder) AS people, count(*) AS size
            FROM placed WHERE lead IS NULL
            GROUP BY ALL
        ),
        blocks AS (
            SELECT reviewer, topic, reasons, is_approved, block,
                   row_number() OVER (
                       PARTITION BY reviewer, topic, reasons, is_approved
                       ORDER BY min(people) = 1, sum(size) DESC, min(thing)
                   ) AS place,
                   reasons > 0 OR (
                       min(people) > 1 AND sum(size) >= {_SMALLEST_BLOCK}
                       AND place <= CASE WHEN is_approved THEN {_BLOCKS_IF_KEPT} ELSE {_BLOCKS_THE_FIRST_TIME} END
                   ) AS stands_alone
            FROM held_by
            GROUP BY reviewer, topic, reasons, is_approved, block
        ),
        keyed AS (
            SELECT placed.*, coalesce(lead = placed.thing, false) AS leads,
                   CASE WHEN lead IS NOT NULL THEN concat_ws(' ', 'single', account, lead)
                        ELSE concat_ws(' ', 'group', topic, reasons, is_approved,
                                       CASE WHEN stands_alone THEN place::VARCHAR ELSE 'rest' END) END AS key
            FROM placed
            LEFT JOIN held_by USING (reviewer, topic, reasons, is_approved, thing)
            LEFT JOIN blocks USING (reviewer, topic, reasons, is_approved, block)
        )
        SELECT (dense_rank() OVER (ORDER BY reviewer, key) - 1)::INTEGER AS question,
               lead IS NULL AND count(*) OVER (PARTITION BY reviewer, key) > 1 AS in_group,
               account, thing, reviewer, detour, reasons, was_kept, came_from, findings, peers, peers_with_it
        FROM keyed
        ORDER BY question, NOT leads, account, thing
        """,
        reviewed=tables.items.table,
        holders=tables.accounts.table,
        catalogue=tables.things.table,
        by_application=by_application,
    )
