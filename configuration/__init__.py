"""The whole set-up as files: exporting it, and bringing an installation to it."""
