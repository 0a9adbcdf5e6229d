"""Planning, applying and undoing changes to the users and groups of a SCIM server."""
