"""A folder of set-up files: their names and schemas, and reading and writing them."""
