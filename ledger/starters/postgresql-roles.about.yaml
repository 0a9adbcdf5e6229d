title: PostgreSQL roles
summary: The logins and roles of a PostgreSQL server, with their members and who is a superuser.
icon: database
order: 70
leads_to: ledger.starters.filled_ledger
advice: |
  Any login will do, with no grant, and any of the server's databases: roles belong to the whole server.

      postgresql://collector@HOST/postgres?sslmode=verify-full
connection:
  identifier: Database
  package: sql
  tables:
    - name: pg-roles
      query: |
        WITH kinds AS (
          SELECT r.*, EXISTS (SELECT FROM pg_catalog.pg_auth_members AS m WHERE m.roleid = r.oid) AS has_members
          FROM pg_catalog.pg_roles AS r
        ), roles AS (
          SELECT *,
            CASE WHEN rolcanlogin OR NOT (has_members OR rolname ~ '^pg_') THEN 'login-' || oid END AS account_id,
            CASE WHEN has_members OR NOT rolcanlogin THEN 'role-' || oid END AS group_id
          FROM kinds
        ), members AS (
          SELECT m.roleid, string_agg(DISTINCT concat_ws(' ', member.account_id, member.group_id), ' ') AS ids
          FROM pg_catalog.pg_auth_members AS m
          JOIN roles AS member ON member.oid = m.member
          GROUP BY m.roleid
        )
        SELECT rolname AS name, account_id, group_id,
          NOT rolcanlogin OR (rolconnlimit = 0 AND NOT rolsuper) AS disabled,
          to_char(rolvaliduntil AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS password_valid_until,
          pg_catalog.shobj_description(oid, 'pg_authid') AS comment,
          concat_ws(' ', members.ids, CASE WHEN has_members THEN account_id END) AS members,
          concat_ws(' ', account_id, group_id) AS holders,
          concat_ws(' ',
            CASE WHEN rolsuper THEN 'SUPERUSER' END,
            CASE WHEN rolcreaterole THEN 'CREATEROLE' END,
            CASE WHEN rolcreatedb THEN 'CREATEDB' END,
            CASE WHEN rolreplication THEN 'REPLICATION' END,
            CASE WHEN rolbypassrls THEN 'BYPASSRLS' END
          ) AS powers
        FROM roles
        LEFT JOIN members ON members.roleid = roles.oid
