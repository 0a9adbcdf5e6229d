"""The second factor of local accounts: codes from an authenticator app, and recovery codes."""
