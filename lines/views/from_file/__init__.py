"""New line from a file: an upload, a look at its rows, and a source and a data filter that are ready to run."""
