title: Entra ID
summary: Users, guests, groups and their members, from Microsoft Graph.
icon: microsoft
order: 40
leads_to: ledger.starters.filled_ledger
advice: |
  Register an application with a client secret, and grant it the application permissions Directory.Read.All and
  AuditLog.Read.All. If you have groups with hidden members, add Member.Read.Hidden. In the token URL, put your tenant's
  ID in the place of TENANT.

  Last logins need an Entra ID P1 or P2 licence. Without one, Graph refuses the list of users: take signInActivity out
  of $select in the table entra-users.
connection:
  identifier: Entra
  package: http
  settings:
    base_url: https://graph.microsoft.com/v1.0
    sign_in:
      type: oauth_secret
      token_url: https://login.microsoftonline.com/TENANT/oauth2/v2.0/token
      send_secret_in: body
      scope: https://graph.microsoft.com/.default
  tables:
    - name: entra-users
      path: users
      query:
        $select: id,userPrincipalName,displayName,mail,employeeId,accountEnabled,userType,signInActivity
        $top: "500"  # The most that Graph gives with signInActivity.
      record_path: value
      paging: {type: next_link, link: "@odata.nextLink"}
    - name: entra-groups
      path: groups
      query: {$select: "id,displayName,securityEnabled", $top: "999"}
      record_path: value
      paging: {type: next_link, link: "@odata.nextLink"}
    - name: entra-members
      parent: entra-groups
      path: groups/{id}/members
      query: {$select: "id,displayName,accountEnabled", $top: "999"}
      record_path: value
      paging: {type: next_link, link: "@odata.nextLink"}
    - name: entra-services
      path: servicePrincipals
      query: {$select: "id,displayName,accountEnabled"}
      record_path: value
      paging: {type: next_link, link: "@odata.nextLink"}
    - name: entra-service-groups
      parent: entra-services
      path: servicePrincipals/{id}/memberOf
      query: {$select: id}
      record_path: value
      paging: {type: next_link, link: "@odata.nextLink"}
