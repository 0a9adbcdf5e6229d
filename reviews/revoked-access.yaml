format: 1
id: revoked-access
title: Access that a review has revoked
why: A reviewer has said that it is not needed. Until it is gone, the review has changed nothing.
what_to_do: Take away each membership or right with which one of its paths starts.
severity: high
days_to_fix: 14
owner: application_owner
key: [silo, id, kind, held_silo, held]
sentence: "The account {login} in {silo} still has {name}, which {revoked_by} revoked on {revoked_on}. {remark}"
together: groups and permissions in {held_silo} were revoked in "{campaign}", and are still held.
worse_when: {login: never, name: never, campaign: never, remark: never, disabled: lower}
sql: |
  SELECT revoked.account_silo AS silo, revoked.account AS id, revoked.login, revoked.disabled IS TRUE AS disabled,
         revoked.identity_silo, revoked.identity, revoked.kind, revoked.silo AS held_silo, revoked.id AS held,
         revoked.name, revoked.campaign, revoked.revoked_by, revoked.revoked_on,
         coalesce('Taking it away also takes what was kept: ' || revoked.kept_too || '.', '') AS remark,
         list({'account_silo': revoked.account_silo, 'account': revoked.account, 'kind': revoked.kind,
               'silo': revoked.silo, 'id': revoked.id, 'name': revoked.name, 'through_kind': revoked.through_kind,
               'through_silo': revoked.through_silo, 'through': revoked.through, 'path': revoked.path}
              ORDER BY revoked.through_kind, revoked.through_silo, revoked.through) AS access,
         coalesce(
           list(revoked.through ORDER BY revoked.through)
             FILTER (revoked.through_kind = 'group' AND revoked.through_silo = revoked.account_silo), []
         ) AS groups_to_leave
  FROM revoked_access AS revoked
  GROUP BY ALL
