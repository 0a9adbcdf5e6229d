title: Active Directory export
summary: Users, computers, groups and their members, from an LDIF file. It needs no connection.
icon: diagram-2
order: 21
line_name: Active Directory
advice: |
  Make the file on a computer of the domain. Do not add -m, which leaves out the GUIDs and the primary groups.

      ldifde -u -f directory.ldif -r "(|(objectClass=user)(objectClass=group)(objectClass=contact)(objectClass=foreignSecurityPrincipal))"
leads_to: ledger.starters.filled_ledger
file:
  label: An LDIF export of the domain
