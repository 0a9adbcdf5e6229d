"""Keeping an installation going: the server and its workers, schedules, retention, backup and the status page."""
