"""People's own SQL on the views: from the Query page, the API and the source `ledger_query`."""
