"""Statistics: arrays in, numbers out. Deterministic, and None rather than NaN for what cannot be known."""
