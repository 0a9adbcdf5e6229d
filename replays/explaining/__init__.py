"""Why a record of a past run went where it did. The run is made again, and a few of its records are followed."""
