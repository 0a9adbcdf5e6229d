from collectorweb import registry
from collectorweb.registry import LineTab
from lines.editor.trials import TRIALS
from replays.explaining.panels import why_panels

registry.line_tabs.append(LineTab("Cases", "line_cases"))
registry.publishing_checks.append("cases.publishing.vet")
registry.publishing_panels.insert(0, "cases/publishing_panel.html")
registry.debug_buttons.append("cases/debug_button.html")
why_panels.append("cases/why_panel.html")
TRIALS["cases"] = "cases.trials.test"
TRIALS["case_results"] = "cases.trials.expect"
TRIALS["case_from_debug"] = "cases.trials.record"
registry.demo_parts.append("cases.demo.load")
