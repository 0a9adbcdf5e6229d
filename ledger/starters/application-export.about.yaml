title: Application export
summary: The accounts and roles of any application, from a file in which you point at the columns.
icon: window-stack
order: 80
line_name: Application
name_variable: application
leads_to: ledger.starters.filled_ledger
advice: |
  The file may have a row for each account and role, or a row for each account with its roles in one cell.

  Name the line after the application. The ledger calls it by that name.
file:
  label: The application's export
  columns:
    - attribute: login
      label: Login
      kind: key
      headings: [login, login name, login id, user name, account name, logon name, user login, user principal name, upn,
        samaccountname, benutzername, identifiant, user, account, user id, uid, benutzer, utilisateur, email, email address, mail]
    - attribute: id
      label: Account ID
      help: One that outlasts a rename, if the file has it. Otherwise the login is the key.
      headings: [account id, user id, user guid, object id, guid, uuid, user number]
    - attribute: roles
      label: Role or permission
      kind: list
      headings: [roles, role, role name, role names, assigned roles, user role, user roles, permissions, permission,
        permission set, permission sets, entitlements, entitlement, privileges, privilege, rights, access, access level,
        groups, group, group name, member of, profiles, profile, profile name, responsibility, rollen, rolle, berechtigung, profil]
      components: [rights, each_role, by_role, permissions]
    - attribute: status
      label: Status
      kind: status
      help: Words such as Active and Disabled, or yes and no.
      headings: [account status, user status, status, state, enabled, is enabled, account enabled, active, is active, disabled,
        is disabled, inactive, is inactive, deactivated, suspended, aktiv, gesperrt, statut, actif]
      meanings:
        - label: Enabled
          variable: enabled_words
          headings: [enabled, is enabled, account enabled, active, is active, aktiv, actif]
        - label: Disabled
          variable: disabled_words
          headings: [disabled, is disabled, inactive, is inactive, deactivated, suspended, gesperrt]
    - attribute: row_last_login
      label: Last login
      kind: date
      headings: [last login, last login date, last login time, last login at, last logged in, last logon, last logon date,
        last sign-in, last sign-in at, last signed in, last access, last seen, last active, letzte anmeldung, dernière connexion]
    - attribute: display_name
      label: Full name
      headings: [full name, display name, name, employee name, real name]
    - attribute: mail
      label: Mail
      headings: [email, email address, mail, mail address, user email, work email, e-mail-adresse, courriel]
    - attribute: employee_number
      label: Employee number
      headings: [employee number, employee id, emp id, emp number, personnel number, staff number, staff id, worker id,
        personalnummer, matricule]
