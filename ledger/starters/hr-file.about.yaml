title: HR file
summary: Who works here and who has left, from a file in which you point at the columns.
icon: person-vcard
order: 10
line_name: HR
leads_to: ledger.starters.filled_ledger
advice: |
  The file needs a column that names each person for good, such as the employee number.

  Export the leavers too, with their end date or status. The ledger cannot know of someone who left before your first
  file and is not in it.
file:
  label: The HR file
  caution:
    unless: [row_end, status]
    question: Without an end date or a status, nobody in this file counts as a leaver.
    confirmation: It lists only people who work here. Whoever is missing from a later file has left.
  columns:
    - attribute: id
      label: Employee number
      kind: key
      help: It must stay the same from one export to the next.
      headings: [employee number, employee id, emp id, emp number, emplid, personnel number, personnel id, staff number,
        staff id, worker id, worker number, person number, person id, payroll number, associate id, employee code, pernr,
        personalnummer, pers number, personal number, mitarbeiternummer, matricule, personeelsnummer, id, number]
    - attribute: mail
      label: Mail
      headings: [work email, work e-mail address, business email, company email, email work, primary work email, email,
        email address, mail, mail address, e-mail-adresse, courriel, adresse e-mail]
    - attribute: given_name
      label: Given name
      headings: [first name, given name, forename, legal first name, first, vorname, prénom, voornaam]
    - attribute: surname
      label: Surname
      headings: [last name, surname, family name, legal last name, last, nachname, familienname, nom, nom de famille, achternaam]
    - attribute: display_name
      label: Full name
      help: Without the two parts, its last word is taken for the surname, or what stands before a comma.
      headings: [full name, display name, employee name, legal name, name, worker, employee]
    - attribute: login
      label: Login
      headings: [login, user name, network id, network login, samaccountname, account name]
    - attribute: row_start
      label: Start date
      kind: date
      headings: [start date, hire date, date of hire, date hired, hired, joining date, date of joining, date joined, joined,
        start, first day, employment start date, contract start, entry date, eintritt, eintrittsdatum, date d'entrée,
        date d'embauche, datum in dienst]
    - attribute: row_end
      label: End date
      kind: date
      help: The last day at work.
      headings: [end date, termination date, date of termination, term date, leaving date, leave date, date left, last day,
        last working day, last day of work, exit date, separation date, end, left, left on, terminated, employment end date,
        contract end, contract end date, austritt, austrittsdatum, date de sortie, date de départ, datum uit dienst]
    - attribute: status
      label: Status
      kind: status
      help: Words such as Active and Terminated, or yes and no.
      headings: [employment status, employee status, worker status, hr status, status, active status, active, is active,
        employed, terminated, is terminated, inactive, left, leaver, has left, aktiv, statut, actif]
      meanings:
        - {label: Works here, variable: active_words, headings: [active, is active, active status, employed, aktiv, actif]}
        - {label: Has left, variable: left_words, headings: [terminated, is terminated, inactive, left, leaver, has left]}
    - attribute: manager
      label: Manager's employee number
      kind: reference
      headings: [manager number, manager id, manager employee id, manager employee number, supervisor id, supervisor number,
        reports to id, line manager id, manager, supervisor, line manager, reports to, vorgesetzter, responsable]
    - attribute: department
      label: Department
      headings: [department, department name, dept, organisation, organization, org unit, organisational unit,
        organizational unit, business unit, division, team, abteilung, département, service, afdeling]
      components: [by_department, departments]
    - attribute: title
      label: Job title
      headings: [job title, business title, position title, position, job, title, stelle, poste, fonction, functie]
