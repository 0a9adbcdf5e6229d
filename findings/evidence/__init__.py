"""The evidence pack: what was checked in a period, on which data, and what became of each finding."""
