# Plans to disable each account of one silo whose owner has left, by the ledger.
# The ledger's id of an account must find it in the directory: an objectGUID, an entryUUID or a DN.
format: 1
id: disable-leavers
name: Disable leavers' accounts
description: >-
  Plans to disable the enabled accounts of the silo whose owners have left, or have vanished from the HR data.
  The run fails if the ledger lacks the silo or its owners, or if its loads are more than most_days_old days old.
variables:
  silo: active-directory
  most_days_old: "3"
# A run for one silo must not supersede the waiting plan of another.
scope: "{config.silo}"
script: |
  let siloSeen = false;

  // The query gives at least one record for each silo, so that a silo without leavers is checked too.
  function keepLeaverOfSilo() {
    if (dataset.silo.get() !== config.silo) return false;
    siloSeen = true;
    if (!/^\d+$/.test(config.most_days_old)) {
      throw new Error("The variable most_days_old must be a whole number of days.");
    }
    if (!dataset.oldest_load) {
      throw new Error("The ledger has no identities, so it cannot say who has left. Load the HR data first.");
    }
    if (dataset.days_old.get() > Number(config.most_days_old)) {
      throw new Error(
        `The ledger is stale: the line ${dataset.oldest_load.get()} last loaded it ${dataset.days_old.get()} days ago. ` +
        "Run that line first, or raise the variable most_days_old."
      );
    }
    if (!dataset.with_owner.get()) {
      throw new Error(`No account of the silo "${config.silo}" has an owner in the ledger. Match its accounts to people first.`);
    }
    return Boolean(dataset.id);
  }

  function requireSilo() {
    if (siloSeen) return false;
    throw new Error(`The ledger has no accounts in the silo "${config.silo}". Load them, or correct the variable silo.`);
  }
start: ask
components:
  - id: ask
    type: ledger_query
    name: Leavers' enabled accounts
    sql: |
      WITH silos AS (
        SELECT silo, count(identity_silo) AS with_owner FROM accounts GROUP BY silo
      ),
      -- The loads of identities, and the silo's own if its line has the silo's name.
      ages AS (
        SELECT silos.silo, arg_min(loads.line, loads.loaded_at) AS oldest_load,
               date_sub('day', min(loads.loaded_at), now()) AS days_old
        FROM silos
        JOIN loads ON loads.concept = 'identity' OR (loads.concept = 'account' AND loads.line = silos.silo)
        WHERE EXISTS (SELECT 1 FROM identities)
        GROUP BY silos.silo
      ),
      enabled AS (
        SELECT accounts.silo, accounts.id, accounts.login, leavers.name AS owner
        FROM accounts
        JOIN leavers ON leavers.silo = accounts.identity_silo AND leavers.id = accounts.identity
        WHERE accounts.disabled IS NOT TRUE
      )
      SELECT silos.silo, enabled.id, enabled.login, enabled.owner, silos.with_owner, ages.oldest_load, ages.days_old
      FROM silos
      LEFT JOIN ages ON ages.silo = silos.silo
      LEFT JOIN enabled ON enabled.silo = silos.silo
      ORDER BY silos.silo, enabled.login, enabled.id
  - id: silo
    type: script
    name: Of the silo, if the ledger is fresh
    on_write: keepLeaverOfSilo
    on_flush: requireSilo
  - id: disable
    type: ldap_target
    name: Disable the account
    connection: Directory
    entry: "{dataset.id}"
    record_key: id
    actions: [{action: disable}]
transitions:
  - {from: ask, to: silo}
  - {from: silo, to: disable}
