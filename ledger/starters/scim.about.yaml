title: SCIM application
summary: Users, groups and their members, from any application that speaks SCIM 2.0.
icon: people
order: 60
leads_to: ledger.starters.filled_ledger
advice: |
  Give the base URL, which often ends in /scim/v2, and a sign-in that may read Users and Groups.

  If every group comes out empty, the server leaves the members out of its lists. Turn on "Read each" for the table groups.
connection:
  identifier: Application
  package: scim
  tables:
    - {name: users, resource: User}
    - {name: groups, resource: Group}
