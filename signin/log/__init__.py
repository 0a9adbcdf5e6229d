"""Reading the audit log. It is written by `collectorweb.audit`."""
