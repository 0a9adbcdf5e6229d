title: Active Directory
summary: Users, computers, groups and their members, read from a domain controller.
icon: diagram-3
order: 20
advice: |
  Any user of the domain can read what it needs. Give the connection the root of the domain as its base DN, so that
  the built-in groups are read too.
leads_to: ledger.starters.filled_ledger
connection:
  identifier: Directory
  package: ldap
  tables:
    - name: ad-entries
      filter: (|(objectClass=user)(objectClass=group)(objectClass=contact)(objectClass=foreignSecurityPrincipal))
      attributes: [objectClass, objectGUID, objectSid, cn, member, sAMAccountName, userAccountControl, accountExpires,
        lastLogonTimestamp, primaryGroupID, employeeID, employeeNumber, mail, displayName, userPrincipalName]
