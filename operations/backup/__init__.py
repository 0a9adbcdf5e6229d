"""A whole installation as one ZIP file, which any later version can restore onto either kind of database.

It holds `backup.json`, a JSON Lines file of rows for each model under `rows/`, and the data folder under `files/`.
A passphrase encrypts the ZIP file as a whole.
"""
