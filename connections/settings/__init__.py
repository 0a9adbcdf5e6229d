"""The settings of the packages that have drivers. A driver is given these, and knows nothing of its package."""
