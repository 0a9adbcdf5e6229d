"""What a plan keeps in the data folder: immutable tables, and the journal of the round that is under way."""
