"""Why a record did not reach its comparison, and so why it counts as deleted."""
