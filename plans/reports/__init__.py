"""Plans as people read them: sentences, lists of operations, exports and histories."""
