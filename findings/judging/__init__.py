"""What a check's answer means for its findings."""
