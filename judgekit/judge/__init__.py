"""Judging: pointwise, pairwise and by panel, all on one runner."""
