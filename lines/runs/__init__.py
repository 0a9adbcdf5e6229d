"""Publishing lines, and taking their runs from the queue to the last delivery."""
