"""Tables that are worked out from the loads to make reading quick. Each can be deleted, and is then made again."""
