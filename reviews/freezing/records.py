"""The people, accounts, groups and permissions of a day, with what a review says of them."""

import pyarrow as pa

from ledger.concepts import Concept
from ledger.derived.loads import extras_of, text_column
from ledger.derived.tables import is_a
from ledger.reading import Ledger
from ledger.sql_views import has_left

MAIL_PATTERN = r"[a-z0-9!#%&*+/=?^_`{|}~.\x27-]{1,64}@[a-z0-9]([a-z0-9.-]{0,250}[a-z0-9])?"
"""One address and nothing else, which any mail server takes."""


def usable_mail(column: str) -> str:
    return f"CASE WHEN regexp_full_match(lower(trim({column})), '{MAIL_PATTERN}') THEN lower(trim({column})) END"


def people_of(ledger: Ledger) -> pa.Table:
    """`peer_group` is their organisation, or else their manager. `colleagues` counts its people at work."""
    return ledger.select(f"""
        WITH present AS (
            SELECT person.node, person.silo, person.id, person.label AS name, person.mail AS written_mail,
                   {_extra(ledger, Concept.IDENTITY, "person", "title", "job_title")} AS title,
                   {_extra(ledger, Concept.IDENTITY, "person", "login")} AS login,
                   coalesce(unit.label, unit.written) AS organisation, unit.node AS organisation_node,
                   coalesce(unit.id, unit.written) AS organisation_id,
                   CASE WHEN boss.node IS NOT NULL THEN boss.node ELSE gone.node END AS manager, person.has_left
            FROM (SELECT *, {has_left(ledger)} AS has_left FROM identity_rows) AS person
            LEFT JOIN identity_references AS unit ON unit.ref = person.organisation_ref
            LEFT JOIN identity_references AS boss ON boss.ref = person.manager_ref
            LEFT JOIN former_identities AS gone ON gone.silo = person.silo AND gone.id = boss.written
        ),
        everybody AS (
            FROM present
            UNION ALL BY NAME
            SELECT node, silo, id, label AS name, mail AS written_mail, true AS has_left FROM former_identities
        ),
        logins AS (
            SELECT link.owner AS node, list(DISTINCT lower(account.login)) AS logins
            FROM owner_links AS link JOIN account_records AS account USING (node)
            WHERE link.type = 'personal'
            GROUP BY link.owner
        )
        SELECT node, silo, id, replace(name, chr(0), '') AS name, {usable_mail("written_mail")} AS mail, title,
               organisation, organisation_node, organisation_id, coalesce(manager, 0) AS manager, has_left,
               count(*) FILTER (node > 0) OVER (PARTITION BY id) = 1 AS has_unique_id,
               min(node) OVER (PARTITION BY coalesce({usable_mail("written_mail")}, node::VARCHAR)) AS self,
               dense_rank() OVER (
                   ORDER BY organisation_node, organisation_id, CASE WHEN organisation_id IS NULL THEN manager END
               )::INTEGER * (organisation_id IS NOT NULL OR manager IS NOT NULL)::INTEGER AS peer_group,
               count(*) FILTER (NOT has_left) OVER (
                   PARTITION BY organisation_node, organisation_id, CASE WHEN organisation_id IS NULL THEN manager END
               )::INTEGER AS colleagues,
               list_distinct(list_concat([lower(id), lower(trim(written_mail)), lower(login)], logins)) AS known_as
        FROM everybody LEFT JOIN logins USING (node)
        ORDER BY node
    """)


def accounts_of(ledger: Ledger, people: pa.Table) -> pa.Table:
    """A service or shared account counts as its owner's, who may well know its password."""
    return ledger.select(
        f"""
        WITH listed AS (
            SELECT account.node, account.silo, account.id, account.id_key, account.label AS login,
                   account.disabled IS TRUE AS disabled, account.last_login, coalesce(link.owner, 0) AS person,
                   link.type IS NOT DISTINCT FROM 'personal' AS is_personal,
                   list_distinct([
                       lower(account.login), lower(trim({_extra(ledger, Concept.ACCOUNT, "account", "mail")}))
                   ]) AS known_as
            FROM account_records AS account JOIN owner_links AS link USING (node)
        ),
        likely AS (
            SELECT node, min(self) AS self
            FROM (SELECT node, unnest(known_as) AS name FROM listed WHERE person = 0)
            JOIN (SELECT self, unnest(known_as) AS name FROM folk) USING (name)
            GROUP BY node
        ),
        systems AS (SELECT silo, min(label) AS name FROM application_rows GROUP BY silo HAVING count(*) = 1)
        SELECT listed.*, coalesce(systems.name, listed.silo) AS system, coalesce(folk.self, likely.self, 0) AS self,
               CASE WHEN is_personal AND NOT folk.has_left THEN folk.peer_group ELSE 0 END AS peer_group
        FROM listed
        LEFT JOIN folk ON folk.node = listed.person
        LEFT JOIN likely ON likely.node = listed.node
        LEFT JOIN systems ON systems.silo = listed.silo
        ORDER BY listed.node
        """,
        folk=people,
    )


def with_direct_access(ledger: Ledger, accounts: pa.Table, items: pa.Table) -> pa.Table:
    """The accounts that have an item. All that they hold tells what stays when a membership goes."""
    return ledger.select(
        f"""
        SELECT holders.*, held.direct
        FROM holders
        JOIN (
            SELECT child AS node, list(DISTINCT parent) AS direct FROM links
            WHERE {is_a(Concept.ACCOUNT, "child")} AND parent IS NOT NULL AND child IN (SELECT account FROM reviewed)
            GROUP BY child
        ) AS held USING (node)
        ORDER BY node
        """,
        holders=accounts,
        reviewed=items.select(["account"]),
    )


def things_of(ledger: Ledger) -> pa.Table:
    """`owner` is that of a permission's application, or else the one owner of all applications of its silo."""
    described = ("description", "comment")
    return ledger.select(f"""
        WITH owned AS (
            SELECT application.node, application.silo, person.node AS owner
            FROM application_rows AS application
            JOIN application_owners AS named ON named.silo = application.silo AND named.id = application.id
            LEFT JOIN known_people AS person ON person.silo = named.owner_silo AND person.id = named.owner
        ),
        of_silos AS (
            SELECT silo, min(owner) AS owner FROM owned GROUP BY silo
            HAVING count(DISTINCT owner) = 1 AND count(owner) = count(*)
        ),
        listed AS (
            SELECT node, 'group' AS kind, silo, id, id_key, label AS name,
                   {_extra(ledger, Concept.GROUP, "thing", *described)} AS description,
                   NULL::INTEGER AS application_node, NULL::VARCHAR AS application
            FROM group_rows AS thing
            UNION ALL
            SELECT thing.node, 'permission', thing.silo, thing.id, thing.id_key, thing.label,
                   {_extra(ledger, Concept.PERMISSION, "thing", *described)}, application.node,
                   coalesce(application.label, application.written)
            FROM permission_rows AS thing
            LEFT JOIN permission_references AS application ON application.ref = thing.application_ref
        )
        SELECT listed.*, coalesce(CASE WHEN owned.node IS NULL THEN of_silos.owner ELSE owned.owner END, 0) AS owner,
               marked.id IS NOT NULL AS is_privileged, marked.reason AS why_privileged,
               coalesce(above.parents, []) AS parents
        FROM listed
        LEFT JOIN owned ON owned.node = listed.application_node
        LEFT JOIN of_silos ON of_silos.silo = listed.silo
        LEFT JOIN privileged AS marked ON (marked.kind, marked.silo, marked.id) = (listed.kind, listed.silo, listed.id)
        LEFT JOIN (SELECT child AS node, list(DISTINCT parent ORDER BY parent) AS parents FROM nesting GROUP BY child)
            AS above ON above.node = listed.node
        ORDER BY listed.node
    """)


def _extra(ledger: Ledger, concept: Concept, table: str, *names: str) -> str:
    """The first of these extra attributes that has a value."""
    loaded = {item.name.lower(): item.name for item in extras_of(ledger, concept)}
    columns = [f"{table}.{text_column(loaded[name])}" for name in names if name in loaded]
    return f"coalesce({', '.join([*columns, 'NULL::VARCHAR'])})"
