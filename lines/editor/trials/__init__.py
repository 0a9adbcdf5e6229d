"""What the editor's sandbox does with a draft. A trial may read inputs and run scripts, and it changes nothing."""

TRIALS = {
    "inspect": "lines.editor.trials.inspection.inspect",
    "as_live": "lines.editor.trials.inspection.as_live",
    "faults": "lines.editor.trials.inspection.faults",
    "preview": "lines.editor.trials.previews.preview",
    "published": "lines.views.problems.in_sandbox",
    "survey": "lines.views.from_file.survey.in_sandbox",
    "starter_file": "lines.views.starters.looking.known_layout",
    "starter_columns": "lines.views.starters.looking.any_layout",
    "debug": "lines.editor.trials.debugging.debug",
    "check": "lines.editor.checking.in_sandbox",
}
