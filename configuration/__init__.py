"""The set-up as files: exporting it to a folder, and bringing an installation to what a folder says."""
