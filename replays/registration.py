from collectorweb import registry

registry.run_keepers.append("replays.kept.keeper.Keeper")
registry.retention_duties.append("replays.kept.upkeep.remove_old")
