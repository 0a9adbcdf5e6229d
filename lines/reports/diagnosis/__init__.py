"""Why a run was held: the usual causes, each with its evidence."""
