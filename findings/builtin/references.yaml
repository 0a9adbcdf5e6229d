format: 1
id: references
title: References that lead nowhere
why: No access is followed through such a reference, so other answers may be short. A new record with that key would inherit it.
what_to_do: Remove what is left over in the system, or load the records that are missing.
severity: low
about: other
key: [concept, silo, record, field, key]
sentence: "The {field} of the {concept} {record} in {silo} is {key}. {problem}."
together: "references to the {field} of {concept} records in {silo} lead nowhere."
worse_when: {problem: never}
parameters:
  - {name: ignored_silos, type: list, about: "Silos whose references are passed over, between commas."}
sql: |
  SELECT concept, concept AS about, silo, id, coalesce(id, '(none)') AS record, field, key, min(problem) AS problem,
         coalesce(id, '(none)') || ' → ' || key AS path
  FROM unmatched_references
  WHERE NOT list_contains(param.ignored_silos, silo)
  GROUP BY concept, silo, id, field, key
