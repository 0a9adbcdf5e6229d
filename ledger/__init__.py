"""The ledger: who had which access on any day. docs/architecture.md says how it is put together."""
