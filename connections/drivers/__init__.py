"""The code that talks to servers and rewrites files. Its libraries are slow to import."""
