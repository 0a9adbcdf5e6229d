format: 1
id: references
title: References that lead nowhere
why: No access is followed through one, so other answers may be short. A new record with that key would inherit it.
what_to_do: Remove what is left over in the system, or load the records that are missing.
severity: low
about: other
key: [concept, silo, record, field, key]
sentence: "In {silo}, {referrer} names {key} as its {field}. {problem}."
together: "references from {concept} to {field} in {silo} lead nowhere."
worse_when: {problem: never, referrer: never}
can_do_without: [accounts, leavers]
parameters:
  - {name: ignored_silos, type: list, about: "Silos whose references are passed over, between commas."}
sql: |
  -- A person whom HR has dropped is not unknown. The checks on leavers and managers find those.
  WITH of_leavers AS (
    SELECT 'account' AS concept, silo, id, 'identity' AS field FROM accounts
    SEMI JOIN (SELECT silo AS identity_silo, id AS identity FROM leavers) AS gone USING (identity_silo, identity)
    UNION ALL
    SELECT 'identity', silo, id, 'manager' FROM (SELECT silo, id, key FROM unmatched_references WHERE field = 'manager')
    SEMI JOIN (SELECT silo, id AS key FROM leavers) AS gone USING (silo, key)
  )
  SELECT concept, concept AS about, silo, id, coalesce(id, '(none)') AS record, field, key, min(problem) AS problem,
         CASE WHEN field = 'member' THEN 'the group ' WHEN field = 'holder' THEN 'the permission '
              WHEN concept IN ('membership', 'right') THEN 'a ' || concept || ' of '
              ELSE 'the ' || concept || ' ' END || record AS referrer,
         record || ' → ' || key AS path
  FROM unmatched_references
  ANTI JOIN of_leavers USING (concept, silo, id, field)
  WHERE NOT list_contains(param.ignored_silos, silo)
  GROUP BY concept, silo, id, field, key
