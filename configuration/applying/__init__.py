"""Brings an installation to what a folder says, all or nothing."""
