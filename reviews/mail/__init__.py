"""Invitations, reminders and news for the owner, through a mail destination."""
