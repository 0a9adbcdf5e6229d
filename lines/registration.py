from django.urls import register_converter
from django.urls.converters import StringConverter

from collectorweb import registry
from collectorweb.registry import MenuItem
from lines.reports.standing.upkeep import on_run_committed
from lines.runs.signals import run_committed


class _LineId(StringConverter):
    regex = r"[A-Za-z0-9_.-]+"


register_converter(_LineId, "line_id")

registry.menu_items += [MenuItem("Inbox", "inbox"), MenuItem("Lines", "lines"), MenuItem("Runs", "runs")]
registry.demo_parts += [f"lines.demo.{part}.load" for part in ("contractors", "hr", "roles", "orders")]
registry.carriers["file"] = "lines.runs.deliver.file.deliver_file"
registry.packers["table"] = "lines.runs.deliver.table.pack_tables"
registry.folders_left_out_of_backups |= {"spill", "locks"}
registry.dependants.append("lines.runs.readiness.dependants")
registry.uses.append("lines.runs.uses.uses")
registry.retention_duties.append("lines.runs.samples.remove_old_samples")
registry.retention_duties.append("lines.reports.standing.upkeep.remove_old")
run_committed.connect(on_run_committed)
