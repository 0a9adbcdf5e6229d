"""The starter lines that change accounts."""
