"""Queries to start from, by title."""

EXAMPLES = {
    "What leavers can still do": """\
SELECT leavers.name AS person, access.login, access.name AS permission
FROM access
JOIN accounts ON accounts.silo = access.account_silo AND accounts.id = access.account
JOIN leavers ON leavers.silo = accounts.identity_silo AND leavers.id = accounts.identity
WHERE access.kind = 'permission' AND accounts.disabled IS NOT TRUE
ORDER BY ALL""",
    "Permissions by their number of holders": """\
SELECT silo, id, name, count(*) AS accounts, count(*) FILTER (direct) AS directly
FROM access
WHERE kind = 'permission'
GROUP BY silo, id, name
ORDER BY accounts DESC, name""",
    "People who hold two permissions together": """\
-- Put in the names of two permissions that nobody should have at once.
SELECT identity, list(DISTINCT login ORDER BY login) AS logins
FROM access
WHERE kind = 'permission' AND name IN ('Enter invoices', 'Approve payments') AND identity IS NOT NULL
GROUP BY identity
HAVING count(DISTINCT name) = 2
ORDER BY identity""",
    "Enabled accounts not used for 90 days": """\
SELECT silo, login, last_login, identity
FROM accounts
WHERE disabled IS NOT TRUE AND last_login < now() - INTERVAL 90 DAY
ORDER BY last_login""",
    "People with several accounts in one silo": """\
SELECT identity, silo, list(login ORDER BY login) AS logins
FROM accounts
WHERE identity_silo IS NOT NULL
GROUP BY identity_silo, identity, silo
HAVING count(*) > 1
ORDER BY ALL""",
    "Groups without members": """\
SELECT groups.silo, groups.name, groups.id
FROM groups
ANTI JOIN memberships ON memberships.group_silo = groups.silo AND memberships."group" = groups.id
ORDER BY ALL""",
    "People at work in each organisation": """\
SELECT organisations.name AS organisation, count(*) AS people
FROM identities
LEFT JOIN organisations
  ON organisations.silo = identities.organisation_silo AND organisations.id = identities.organisation
WHERE NOT identities.has_left
GROUP BY ALL
ORDER BY people DESC, organisation""",
}
