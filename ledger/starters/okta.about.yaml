title: Okta
summary: Users, also the deactivated ones, groups and their members, from Okta's API.
icon: cloud
order: 50
leads_to: ledger.starters.filled_ledger
advice: |
  The base URL is that of your org, followed by /api/v1:

      https://YOUR-ORG.okta.com/api/v1

  For the key, create an API token while signed in as a Read-only Administrator. A token sees only what its creator sees.
connection:
  identifier: Okta
  package: http
  settings:
    sign_in: {type: header, header: Authorization, prefix: SSWS}
  tables:
    # Without a filter, Okta leaves the deprovisioned users out. `search` would find them too, but may lag behind.
    - name: okta-users
      path: users
      query:
        limit: "200"
        filter: >-
          status eq "STAGED" or status eq "PROVISIONED" or status eq "ACTIVE" or status eq "RECOVERY" or
          status eq "PASSWORD_EXPIRED" or status eq "LOCKED_OUT" or status eq "SUSPENDED" or status eq "DEPROVISIONED"
      paging: {type: link_header}
    - {name: okta-groups, path: groups, query: {limit: "200"}, paging: {type: link_header}}
    - {name: okta-members, parent: okta-groups, path: "groups/{id}/users", query: {limit: "200"}, paging: {type: link_header}}
