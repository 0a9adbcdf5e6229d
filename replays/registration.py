from collectorweb import registry
from collectorweb.registry import EditorTab

registry.run_keepers.append("replays.kept.keeper.Keeper")
registry.retention_duties.append("replays.kept.upkeep.remove_old")
registry.retention_duties.append("replays.jobs.upkeep.remove_old")
registry.idle_duties.append("replays.jobs.upkeep.queue_due")
registry.editor_tabs.append(EditorTab("replay", "Replay", "arrow-repeat", "replays/editor_tab.html"))
registry.publishing_panels.append("replays/publishing_panel.html")
registry.status_panels.append("replays/status_panel.html")
registry.run_panels.append("explaining/run_panel.html")
registry.record_actions.append("explaining/button.html")
registry.demo_parts.append("replays.explaining.demo.load")
registry.folders_left_out_of_backups.add("replays")
registry.models_left_out_of_backups |= {"replays.replay", "replays.replayedrun"}
