"""The ledger. `concepts`, `keys` and `loading` serve the components, and so need no Django."""
