from collectorweb import registry
from collectorweb.registry import MenuItem
from ledger.concepts import LOAD_PATHS
from lines.components import REGISTRY

REGISTRY.register("ledger_source", "ledger.components.source.LedgerSource")
REGISTRY.register("ledger_target", "ledger.components.target.LedgerTarget")

registry.menu_items.append(MenuItem("Ledger", "ledger"))
registry.demo_parts.append("ledger.demo.load")
registry.load_paths |= set(LOAD_PATHS)
registry.run_services["ledger"] = "ledger.service.LedgerOfRun"
registry.run_preparations.append("ledger.loading.withdraw_dropped_loads")
