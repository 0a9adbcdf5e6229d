"""The one comparison of records with a base snapshot."""
