format: 1
id: managers-left
title: Managers who have left
why: Approvals, reviews and findings for these people go to someone who will never answer.
what_to_do: Have HR name the new manager.
severity: low
about: identity
sentence: "{manager} has left, and is still the manager of {person}."
together: people still report to {manager}, who has left.
needs: [identities.manager]
worse_when: {person: never, manager: never}
sql: |
  SELECT person.silo, person.id, person.name AS person, leavers.id AS manager_id, leavers.name AS manager,
         person.name || ' → ' || leavers.name AS path
  FROM identities AS person
  JOIN leavers ON leavers.silo = coalesce(person.manager_silo, person.silo) AND leavers.id = person.manager
  WHERE NOT person.has_left
