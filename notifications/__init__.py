"""Messages to mail, chat and webhooks. They carry counts and a link, and never a record's values."""
