# Loads an Active Directory domain into the ledger, from a domain controller.
format: 1
id: active-directory
name: Active Directory
description: Loads the accounts, groups and memberships of an Active Directory domain into the ledger.
start: directory
components:
  - id: directory
    type: connection_source
    name: Directory
    connection: Directory
    table: Directory_ad-entries
    required_columns: [objectClass, objectGUID]
    attributes:
      - {name: objectClass, multivalued: true}
      - {name: member, multivalued: true}
      - {name: objectGUID}
      - {name: objectSid}
      - {name: cn}
      - {name: sAMAccountName}
      - {name: userAccountControl, type: Number}
      - {name: accountExpires, type: Date, format: filetime}
      - {name: lastLogonTimestamp, type: Date, format: filetime}
      - {name: primaryGroupID}
      - {name: employeeID}
      - {name: employeeNumber}
      - {name: mail}
      - {name: displayName}
      - {name: userPrincipalName}
      - {name: isDeleted, type: Boolean}
    # It gives a row for each account, group and membership. All are keyed by objectGUID, which outlasts a move.
    query: |
      WITH entries AS (
        SELECT
          lower(trim(objectGUID, '{} ')) AS id, trim(dn) AS dn, trim(objectSid) AS sid, trim(cn) AS name, member,
          trim(sAMAccountName) AS login, trim(mail) AS mail, trim(displayName) AS display_name,
          trim(userPrincipalName) AS principal_name, trim(primaryGroupID) AS primary_group,
          trim(employeeID) AS employee_id, trim(employeeNumber) AS employee_number,
          userAccountControl::BIGINT AS control, accountExpires AS expires, lastLogonTimestamp AS last_login,
          list_transform(objectClass, lambda class: lower(trim(class))) AS classes,
          CASE
            WHEN 'group' IN classes THEN 'group'
            WHEN classes && ['msds-groupmanagedserviceaccount', 'msds-managedserviceaccount'] THEN 'service'
            WHEN 'computer' IN classes THEN 'computer'
            WHEN 'user' IN classes AND (control & 2048 > 0 OR sid LIKE '%-502') THEN 'system'
            WHEN 'user' IN classes THEN 'user'
            -- Of the foreign principals, those such as Authenticated Users are in no domain.
            WHEN 'foreignsecurityprincipal' IN classes AND cn NOT LIKE 'S-1-5-21-%' THEN 'system'
            WHEN 'contact' IN classes THEN 'contact'
          END AS kind
        FROM dataset
        WHERE isDeleted IS NOT TRUE
      ),
      listed AS (SELECT id AS "group", trim(unnest(member)) AS dn FROM entries WHERE kind = 'group')

      SELECT
        'account' AS concept, id, dn, sid, kind, expires, last_login, employee_id, mail, principal_name,
        coalesce(login, CASE name
          WHEN 'S-1-1-0' THEN 'Everyone' WHEN 'S-1-5-4' THEN 'Interactive' WHEN 'S-1-5-7' THEN 'Anonymous Logon'
          WHEN 'S-1-5-9' THEN 'Enterprise Domain Controllers' WHEN 'S-1-5-11' THEN 'Authenticated Users'
          WHEN 'S-1-5-17' THEN 'IUSR' ELSE name
        END) AS login,
        CASE WHEN expires <= now() THEN true ELSE control & 2 > 0 END AS disabled,
        coalesce(employee_id, employee_number) AS employee_number,
        coalesce(display_name, name) AS display_name
      FROM entries WHERE kind IN ('user', 'computer', 'service', 'system')

      UNION ALL BY NAME
      SELECT 'group' AS concept, id, dn, sid, name FROM entries WHERE kind = 'group'

      -- A member from another domain is named by its SID or DN, by which the ledger finds it in that domain's load.
      UNION ALL BY NAME
      SELECT 'membership' AS concept, "group", CASE
        WHEN entry.kind IS NOT NULL THEN entry.id
        WHEN listed.dn ILIKE 'CN=S-1-%,CN=ForeignSecurityPrincipals,%' THEN regexp_extract(listed.dn, 'S-1-[0-9-]+')
        ELSE listed.dn
      END AS member
      FROM listed LEFT JOIN entries AS entry ON lower(entry.dn) = lower(listed.dn)
      WHERE entry.kind IS DISTINCT FROM 'contact'

      -- A primary group does not list its members. Its SID is the account's, with primaryGroupID as the last part.
      -- Domain Users and Domain Computers count only where they were read, as an export of one unit lacks them.
      UNION ALL BY NAME
      SELECT 'membership' AS concept, coalesce(entry.id, account.group_sid) AS "group", account.id AS member
      FROM (SELECT id, primary_group, regexp_replace(sid, '[0-9]+$', primary_group) AS group_sid FROM entries) AS account
      LEFT JOIN entries AS entry ON entry.sid = account.group_sid
      WHERE entry.id IS NOT NULL OR (account.group_sid IS NOT NULL AND account.primary_group NOT IN ('513', '515'))
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled, last_login: last_login, identity: employee_id}
    aliases: [dn, sid]
    extra: [dn, sid, kind, display_name, mail, principal_name, employee_number, expires]
  - id: groups
    type: ledger_target
    name: Groups
    concept: group
    fields: {id: id, name: name}
    aliases: [dn, sid]
    extra: [dn, sid]
  - id: memberships
    type: ledger_target
    name: Memberships
    concept: membership
    fields: {group: group, member: member}
transitions:
  - {from: directory, to: accounts, condition: dataset.concept.get() === 'account', label: Accounts}
  - {from: directory, to: groups, condition: dataset.concept.get() === 'group', label: Groups}
  - {from: directory, to: memberships, condition: dataset.concept.get() === 'membership', label: Memberships}
