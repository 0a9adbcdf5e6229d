# Loads an LDAP directory into the ledger. The table must ask for the operational attributes that the query names.
format: 1
id: ldap
name: LDAP directory
description: Loads the accounts, groups and memberships of an LDAP directory into the ledger.
start: directory
components:
  - id: directory
    type: connection_source
    name: Directory
    connection: Directory
    table: Directory_ldap-entries
    attributes:
      - {name: objectClass, multivalued: true}
      - {name: cn, multivalued: true}
      - {name: uid, multivalued: true}
      - {name: mail, multivalued: true}
      - {name: member, multivalued: true}
      - {name: uniqueMember, multivalued: true}
      - {name: memberUid, multivalued: true}
      - {name: entryUUID}
      - {name: nsUniqueId}
      - {name: gidNumber}
      - {name: displayName}
      - {name: employeeNumber}
      - {name: pwdAccountLockedTime}
      - {name: nsAccountLock, type: Boolean}
      - {name: shadowExpire, type: Number}
      - {name: pwdLastSuccess, type: Date, format: generalized}
      - {name: authTimestamp, type: Date, format: generalized}
    # It gives a row for each account, group and membership. All are keyed by the entry's UUID, which outlasts a move.
    query: |
      WITH entries AS (
        SELECT
          coalesce(entryUUID, nsUniqueId, dn) AS id, dn, uid, mail, member, uniqueMember, memberUid, gidNumber,
          displayName, employeeNumber, list_min(cn) AS name, greatest(pwdLastSuccess, authTimestamp) AS last_login,
          -- Any other time in pwdAccountLockedTime is a lock after wrong passwords, which may end by itself.
          coalesce(
            pwdAccountLockedTime = '000001010000Z' OR nsAccountLock
              OR (shadowExpire > 0 AND shadowExpire <= current_date - DATE '1970-01-01'),
            false
          ) AS disabled,
          list_transform(objectClass, lambda class: lower(class)) AS classes,
          CASE
            WHEN classes && ['groupofnames', 'groupofuniquenames', 'groupofmembers', 'posixgroup'] THEN 'group'
            WHEN classes && ['device', 'iphost'] THEN 'computer'
            WHEN classes && ['person', 'organizationalperson', 'inetorgperson', 'posixaccount'] THEN 'user'
            WHEN classes && ['account', 'simplesecurityobject'] THEN 'service'
          END AS kind
        FROM dataset
      ),
      listed AS (
        SELECT id AS "group", unnest(member) AS dn FROM entries WHERE kind = 'group'
        UNION ALL
        SELECT id, regexp_replace(unnest(uniqueMember), '#''[01]*''B$', '') FROM entries WHERE kind = 'group'
      ),
      listed_logins AS (SELECT id AS "group", unnest(memberUid) AS uid FROM entries WHERE kind = 'group'),
      logins AS (SELECT id, unnest(uid) AS uid FROM entries WHERE kind <> 'group')

      SELECT
        'account' AS concept, id, dn, kind, disabled, last_login, coalesce(list_min(uid), name) AS login,
        list_min(mail) AS mail, employeeNumber AS employee_number, coalesce(displayName, name) AS display_name
      FROM entries WHERE kind <> 'group'

      UNION ALL BY NAME
      SELECT 'group' AS concept, id, dn, name FROM entries WHERE kind = 'group'

      -- A member that was not read keeps its DN, by which the ledger finds it in any other load.
      UNION ALL BY NAME
      SELECT 'membership' AS concept, "group", coalesce(entry.id, listed.dn) AS member
      FROM listed LEFT JOIN entries AS entry ON lower(entry.dn) = lower(listed.dn)
      WHERE listed.dn <> '' AND entry.id IS DISTINCT FROM "group"

      UNION ALL BY NAME
      SELECT 'membership' AS concept, "group", coalesce(logins.id, listed_logins.uid) AS member
      FROM listed_logins LEFT JOIN logins ON logins.uid = listed_logins.uid

      -- A posixGroup need not list the accounts that have it as their primary group. If it does, they count once.
      UNION BY NAME
      SELECT 'membership' AS concept, entry.id AS "group", account.id AS member
      FROM entries AS account JOIN entries AS entry ON entry.gidNumber = account.gidNumber
      WHERE account.kind <> 'group' AND entry.kind = 'group'
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled, last_login: last_login, identity: employee_number}
    aliases: [dn]
    extra: [dn, kind, display_name, mail, employee_number]
  - id: groups
    type: ledger_target
    name: Groups
    concept: group
    fields: {id: id, name: name}
    aliases: [dn]
    extra: [dn]
  - id: memberships
    type: ledger_target
    name: Memberships
    concept: membership
    fields: {group: group, member: member}
transitions:
  - {from: directory, to: accounts, condition: dataset.concept.get() === 'account', label: Accounts}
  - {from: directory, to: groups, condition: dataset.concept.get() === 'group', label: Groups}
  - {from: directory, to: memberships, condition: dataset.concept.get() === 'membership', label: Memberships}
