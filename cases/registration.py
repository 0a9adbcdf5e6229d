from collectorweb import registry
from lines.editor.trials import TRIALS

registry.publishing_checks.append("cases.publishing.vet")
TRIALS["cases"] = "cases.trials.test"
TRIALS["case_results"] = "cases.trials.expect"
TRIALS["case_from_debug"] = "cases.trials.record"
