title: LDAP directory
summary: Accounts and groups of OpenLDAP or the like, with groupOfNames, groupOfUniqueNames and posixGroup.
icon: diagram-3
order: 30
advice: |
  The login must be able to read every account and group, with entryUUID and the attributes that lock an account. Its
  searches must have no size limit.
leads_to: ledger.starters.filled_ledger
connection:
  identifier: Directory
  package: ldap
  tables:
    - name: ldap-entries
      filter: (objectClass=*)
      attributes: [objectClass, entryUUID, nsUniqueId, cn, uid, mail, displayName, employeeNumber, gidNumber, member,
        uniqueMember, memberUid, pwdAccountLockedTime, nsAccountLock, shadowExpire, pwdLastSuccess, authTimestamp]
