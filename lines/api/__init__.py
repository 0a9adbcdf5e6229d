"""The REST API. Its views call what the pages call, under the same roles."""
