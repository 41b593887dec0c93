"""What a run shows, from the store alone."""
